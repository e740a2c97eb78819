"""The released surface, as the files in test/released record it."""

import json
from pathlib import Path

import yaml

FOLDER = Path(__file__).parents[1] / "released"
SURFACE = json.loads((FOLDER / "surface.json").read_text("utf-8"))
MANUAL = yaml.safe_load((FOLDER / "manual.yaml").read_text("utf-8"))
