"""The tutorial's steps without ROS. Those with the nodes are in test/ros."""

import argparse

import numpy as np
import pytest
from support import tutorial

from robotic_arm_ik.cli.commands import view


def check_view_options(words):
    parser = argparse.ArgumentParser()
    view.add_arguments(parser)
    parser.parse_args([*words[1:], "--program", "job.yaml"])


@pytest.mark.compiled
def test_from_a_urdf_to_a_pick(tmp_path, monkeypatch, capsys):
    tutorial.enter(tmp_path, monkeypatch)
    names = {}
    for step in (2, 3, 4, 5):
        tutorial.follow(step, names, check_view_options)
    assert names["direct"].status == "collision" and "wall" in names["direct"].message
    assert np.allclose(names["arm"].fk(names["detour"].end), names["left"], atol=1e-5)
    assert "cycle time" in "".join(capsys.readouterr()).lower()
