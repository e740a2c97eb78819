"""`send`, `stop`, `resume` and `plan`'s YAML, against running nodes."""

import json
import signal
import subprocess
import sys

import numpy as np
import pytest
import yaml
from builtin_interfaces.msg import Duration
from support.arms import load
from support.graph import ROOT
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from robotic_arm_ik import lie
from robotic_arm_ik.cli.main import main

ARM = load("desk_arm")


@pytest.fixture
def command(namespace, capsys):
    def run(*words):
        code = main([*map(str, words), "--namespace", namespace, "--json", "--timeout", "30"])
        return code, json.loads(capsys.readouterr().out)["code"]

    return run


def test_a_session_at_the_command_line(processes, probe, namespace, command):
    processes.start_graph(urdf="desk_arm", namespace=namespace)
    processes.wait_ready()
    pose = ARM.fk(ARM.home + 0.1)
    assert command("send", "--xyz", *pose[:3, 3], "--quat", *lie.quaternion(pose))[0] == 0
    assert ARM.fk(probe.joints(ARM)) == pytest.approx(pose, abs=1e-3)
    assert command("send", "--xyz", 3, 0, 0, "--rpy", 0, 0, 0) == (1, "out_of_reach")
    assert command("send", "--gripper", 0.01)[0] == 0
    assert command("stop")[0] == 0
    assert command("send", "--joints", *ARM.home) == (1, "latched")
    assert command("resume")[0] == 0
    named = "wrist=0.5 elbow=0.2 shoulder=0 base_yaw=-30deg"
    assert command("send", "--joints", *named.split())[0] == 0
    assert probe.joints(ARM) == pytest.approx([np.radians(-30), 0, 0.2, 0.5], abs=1e-3)
    ahead = ARM.fk(probe.joints(ARM)) @ lie.pose((0, 0, -0.02))
    assert (
        command("send", "--xyz", 0, 0, -0.02, "--rpy", 0, 0, 0, "--frame", "tool0", "--line")[0]
        == 0
    )
    assert ARM.fk(probe.joints(ARM)) == pytest.approx(ahead, abs=1e-3)


def test_ctrl_c_during_send_stops_the_arm(processes, probe, namespace):
    processes.start_graph(urdf="desk_arm", speed_scale=0.05, namespace=namespace)
    processes.wait_ready()
    words = f"-m robotic_arm_ik send --joints 2 0 0 0 --timeout 30 --namespace {namespace}"
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # if ignored, it is inherited
    with subprocess.Popen(
        [sys.executable, *words.split()], cwd=ROOT, stderr=subprocess.PIPE
    ) as send:
        signal.signal(signal.SIGINT, before)
        probe.wait(lambda: probe.joints(ARM)[0] > 0.02, 60)
        send.send_signal(signal.SIGINT)
        probe.wait(lambda: send.poll() is not None)
        assert send.returncode == 130 and b"Traceback" not in send.stderr.read()
    probe.wait(lambda: probe.at_rest(ARM))
    assert probe.joints(ARM)[0] < 1.9


def test_without_nodes_the_command_says_so(namespace, capsys):
    assert main(["stop", "--namespace", namespace, "--timeout", "0.2"]) == 1
    assert "are the nodes running" in capsys.readouterr().err


def test_the_simulator_follows_a_planned_message(processes, probe, namespace, tmp_path, capsys):
    processes.start("sim_arm", urdf="desk_arm", namespace=namespace)
    (tmp_path / "w.yaml").write_text(yaml.dump([ARM.home.tolist(), (ARM.home + 0.2).tolist()]))
    assert main(["plan", "desk_arm", str(tmp_path / "w.yaml"), "--format", "yaml"]) == 0
    fields = yaml.safe_load(capsys.readouterr().out)
    fields["points"] = [
        JointTrajectoryPoint(**point | {"time_from_start": Duration(**point["time_from_start"])})
        for point in fields["points"]
    ]
    processes.wait_ready()
    publisher = probe.publisher(JointTrajectory, "joint_trajectory")

    def arrived():  # the simulator may discover this publisher after it is itself discovered
        if np.allclose(probe.joints(ARM), ARM.home):
            publisher.publish(JointTrajectory(**fields))
        probe.spin(0.5)
        return np.allclose(probe.joints(ARM), ARM.home + 0.2)

    probe.wait(arrived)
