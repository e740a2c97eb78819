"""Our speed beside the peers'. Run one topic with `python -m benchmarks.<topic>`."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "test"))  # for `support`, the tests' own arms
