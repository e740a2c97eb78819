"""Lets tests import `support` and `benchmarks`: Humble's pytest has no `pythonpath` setting."""

import sys
from pathlib import Path

sys.path[:0] = [str(Path(__file__).parent), str(Path(__file__).parent / "test")]
