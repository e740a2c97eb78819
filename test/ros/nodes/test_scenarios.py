import os
import signal
import subprocess
import sys

import pytest
from support.arms import load, source
from support.graph import COMPILING, ROOT, Probe, Processes
from support.scenarios import SCENARIOS, a_target_pose_moves_the_arm_and_tf_shows_it


@pytest.fixture(scope="module")
def graph():
    namespace = f"scenarios_{os.getpid()}"
    with Processes() as processes:
        processes.start_graph(namespace=namespace)
        processes.wait_ready()
        yield namespace


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_a_scenario_on_the_default_arm(graph, scenario):
    with Probe(graph) as probe:
        probe.until_connected(load("industrial_arm"))
        scenario(probe, load("industrial_arm"))


@pytest.mark.parametrize("name", ["cobot", "ur5e", "fr3"])
def test_a_target_pose_moves_other_arms(name, processes, probe, namespace):
    urdf, base, tip = source(name)
    processes.start_graph(urdf=urdf, base_link=base, tip_link=tip, namespace=namespace)
    processes.wait_ready()
    probe.until_connected(load(name))
    a_target_pose_moves_the_arm_and_tf_shows_it(probe, load(name))
    has_meshes = "package://" in load(name).robot.urdf
    assert ("unchecked" in probe.heard["trajectory_status"][-1].status[0].message) == has_meshes


def command(*words):
    return {"args": [sys.executable, "-m", "robotic_arm_ik", *words], "cwd": ROOT, "text": True}


def test_the_demo_reaches_its_targets():
    done = subprocess.run(**command("demo"), capture_output=True, timeout=COMPILING)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "from TF" in done.stdout and done.stdout.count("analytic") == 5
    assert "went around a ball" in done.stdout


def test_up_ends_cleanly_on_ctrl_c(probe, namespace):
    up = subprocess.Popen(
        **command("up", "--urdf", "desk_arm", f"namespace:={namespace}"),
        stderr=subprocess.PIPE,
        start_new_session=True,
    )
    try:
        probe.wait(lambda: probe.heard["joint_states"], COMPILING)
        probe.until_connected(load("desk_arm"))
    finally:
        os.killpg(up.pid, signal.SIGINT)  # as a terminal does
        log = up.communicate(timeout=30)[1]
    assert up.returncode == 0 and "Traceback" not in log, log


@pytest.mark.parametrize(
    ("words", "cause"),
    [(["--tip", "hand"], "unknown link 'hand'"), (["--speed-scale", "3"], "0.001 to 1")],
)
def test_up_refuses_bad_settings(words, cause, namespace):
    arguments = command("up", "--namespace", namespace, *words)
    done = subprocess.run(**arguments, capture_output=True, timeout=COMPILING)
    assert done.returncode == 2 and cause in done.stderr and "Traceback" not in done.stderr
