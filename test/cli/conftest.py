import json
from pathlib import Path
from typing import NamedTuple

import pytest

from robotic_arm_ik.cli.main import main


class Run(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def data(self):
        return json.loads(self.out)


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Runs a command line in an empty folder, after writing the files given as name=content."""
    monkeypatch.chdir(tmp_path)

    def run(line, *words, **files):
        for name, content in files.items():
            path = Path(name.replace("_", "."))
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return Run(main([*line.split(), *map(str, words)]), *capsys.readouterr())

    return run


@pytest.fixture
def refusal(run):
    """The one line with which bad input is refused."""

    def refusal(*words, **files):
        code, out, err = run(*words, **files)
        lines = [line for line in err.splitlines() if not line.startswith("warning: ")]
        assert (code, out, len(lines)) == (2, "", 1), err
        return lines[0]

    return refusal
