import re
import threading

import numpy as np
import pytest
from support.arms import load
from support.graph import ROOT, Probe

from examples.chess import on, play
from robotic_arm_ik import InputError, lie
from robotic_arm_ik.ros import ArmClient
from robotic_arm_ik.ros.scene.frame_listener import FrameListener


def test_a_chess_move(processes, probe, namespace):
    arm = load("desk_arm")
    processes.start_graph(urdf="desk_arm", goal="axis", floor_height=0, namespace=namespace)
    processes.wait_ready()
    with ArmClient(namespace) as client:
        play(client, ["e2e4"])
        below = on("e5") @ lie.pose((0, 0, -0.035), rpy=(np.pi, 0, 0))
        assert client.move_to(below).code in ("collision", "joint_limit")
    reached = arm.fk(probe.joints(arm))
    assert reached[:2, 3] == pytest.approx(on("e4")[:2, 3], abs=1e-4)


def test_two_arms_side_by_side(processes, probe, namespace):
    arms = {f"{namespace}/left": load("desk_arm"), f"{namespace}/right": load("cobot")}
    for name, arm in arms.items():
        processes.start_graph(urdf=arm.robot.name, namespace=name)
    processes.wait_ready()
    frames = FrameListener(probe.node)
    (left, desk), (right, cobot) = arms.items()
    with ArmClient(left) as client, Probe(right) as other:
        assert client.move_to(desk.fk(desk.home + 0.2)).success
        tilted = desk.fk(desk.home) @ lie.pose(rpy=(0.6, 0.0, 0.6))
        assert client.move_to(tilted).code == "orientation_error"
        assert other.joints(cobot) == pytest.approx(cobot.home)

        stopper = threading.Timer(0.4, client.stop)
        stopper.start()
        assert client.move_joints(desk.home - [2.0, 0, 0, 0]).state == "stopped"
        stopper.join()
        assert client.move_joints(desk.home).code == "latched"
        with ArmClient(right) as second:
            assert second.move_joints(dict(zip(cobot.joint_names, cobot.home + 0.1))).success
        assert client.resume().success and client.move_joints(desk.home).success
        with pytest.raises(InputError, match="rigid"):
            client.move_to(2 * np.eye(4))

    def both_in_tf():
        with frames.tree() as tree:
            return tree.frames() >= {f"{name}/tool0" for name in arms}

    probe.wait(both_in_tf)


def test_without_nodes_it_says_so(namespace):
    with ArmClient(namespace, timeout=0.2) as client:
        outcomes = client.move_to(np.eye(4)), client.stop(), client.grip(0.0), client.remove("a")
        for outcome in outcomes:
            assert (outcome.state, outcome.code) == ("failed", "no_answer")
        with pytest.raises(TimeoutError, match="are the nodes running"):
            client.pose()


def test_the_manuals_client_example(processes):
    processes.start_graph()
    processes.wait_ready()
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/client.md").read_text(), re.S)
    printed = []
    exec(examples[0], {"print": printed.append})
    assert [outcome.state for outcome in printed] == ["succeeded", "succeeded"]
