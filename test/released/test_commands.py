"""The released commands, flags, executables and parameters are all still there."""

import pkgutil
import re
import runpy
from importlib.util import find_spec
from pathlib import Path

import pytest
from support.released import MANUAL, SURFACE

from robotic_arm_ik.cli.main import main
from robotic_arm_ik.ros.bringup.graph import ARGUMENTS
from robotic_arm_ik.ros.runtime.parameters import NODES

ROOT = Path(__file__).parents[2]
DECLARED = [parameter for parameters in NODES.values() for parameter in parameters]


@pytest.mark.parametrize("command", SURFACE["flags"])
def test_a_command_has_its_released_flags(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    options = re.findall(r"^  (-.*?)(?:  |$)", capsys.readouterr().out, re.MULTILINE)
    flags = set(re.findall(r"--?[\w-]+", " ".join(options)))
    short = {"-o"} if command in ("fk", "ik", "plan") else set()
    assert {*SURFACE["flags"][command], *short} <= flags


def test_the_launch_file_has_its_released_arguments():
    texts = {"robot_description", "robot_description_semantic"}
    released = {*SURFACE["parameters"], "namespace", "params_file", "use_sim_time"} - texts
    assert released <= ARGUMENTS.keys()
    assert (ROOT / "launch" / "arm.launch.py").is_file()


def test_the_executables_are_installed(monkeypatch):
    setuptools, settings = pytest.importorskip("setuptools"), {}
    monkeypatch.setattr(setuptools, "setup", settings.update)
    monkeypatch.chdir(ROOT)
    runpy.run_path("setup.py")
    scripts = dict(line.split(" = ") for line in settings["entry_points"]["console_scripts"])
    for name in ("robotic-arm-ik", *MANUAL["executables"]):
        assert callable(pkgutil.resolve_name(scripts[name])), name


def test_the_command_and_the_nodes_run_as_modules():
    for name in ("__main__", *(f"ros.{node}" for node in MANUAL["executables"])):
        assert find_spec(f"robotic_arm_ik.{name}"), name


@pytest.mark.parametrize("node", MANUAL["parameters_by_node"])
def test_a_node_has_its_released_parameters(node):
    assert set(MANUAL["parameters_by_node"][node]) <= {p.name for p in NODES[node]}


@pytest.mark.parametrize(("name", "released"), SURFACE["parameters"].items())
def test_a_parameter_has_its_released_defaults_and_values(name, released):
    usual, _, special = released.partition("; ")
    real = special if special.endswith("real arm") else usual
    defaults = {("", ""): usual, ("arm_controller", ""): real, ("", "positions"): special or usual}
    parameters = [parameter for parameter in DECLARED if parameter.name == name]
    assert parameters
    for parameter in parameters:
        for drive, text in defaults.items():
            assert as_text(parameter.default_for(*drive)) == (text and text.split("`")[1])
        assert parameter.live or name not in MANUAL["live_parameters"]
        for value in MANUAL["parameter_values"].get(name, []):
            assert parameter.checked(value) in (value, [value])


def as_text(value):
    return f"{value:.4g}" if isinstance(value, float) else "" if value == [] else str(value).lower()
