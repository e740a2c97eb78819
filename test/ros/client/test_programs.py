"""Whole jobs on one running graph: the cobot with its gripper, in the cell of the shelf example."""

import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from std_msgs.msg import Header, String
from support.graph import ROOT, Probe, Processes
from visualization_msgs.msg import MarkerArray

from examples import bin_to_shelf
from robotic_arm_ik import Arm, Planner, lie
from robotic_arm_ik.cli.main import main
from robotic_arm_ik.collision import Box, Scene, Sphere
from robotic_arm_ik.planning import MoveJ
from robotic_arm_ik.programs import Wait
from robotic_arm_ik.ros import ArmClient
from robotic_arm_ik.ros.conversions.messages import from_pose, seconds
from robotic_arm_ik.ros.runtime.node import LATCHED
from robotic_arm_ik.ros.runtime.status import read_status

URDF = ROOT / "examples/cobot_with_gripper.urdf.xacro"
ARM = Arm.from_urdf(URDF, tip="grasp_point")
NAMESPACE = f"programs_{os.getpid()}"
UP = np.array([0.0, -0.2, 0.0, 1.3, 0.0, 0.9, 0.0])
TURN = np.eye(7)[0]
SRDF = (
    '<robot name="cobot_with_gripper"><group name="arm">'
    '<chain base_link="base_link" tip_link="grasp_point"/></group>'
    '<group_state name="up" group="arm">'
    + "".join(f'<joint name="{name}" value="{q}"/>' for name, q in zip(ARM.joint_names, UP))
    + "</group_state></robot>"
)


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    (srdf := tmp_path_factory.mktemp("programs") / "cobot.srdf").write_text(SRDF)
    Planner(ARM, Scene(ARM)).warm_up(detours=True)
    with Processes() as processes, Probe(NAMESPACE) as probe:
        processes.start_graph(
            namespace=NAMESPACE,
            urdf=URDF,
            tip_link="grasp_point",
            scene=ROOT / "examples/bin_to_shelf.yaml",
            srdf=srdf,
        )
        processes.wait_ready()
        probe.until_connected(ARM)
        with ArmClient(NAMESPACE) as probe.client:
            yield probe


@pytest.fixture
def client(graph):
    assert graph.client.resume().success
    assert graph.client.move_joints("up", detour=True).success
    return graph.client


def command(*words):
    return main([*map(str, words), "--namespace", NAMESPACE, "--timeout", "30"])


def test_the_example_fills_the_shelf_and_keeps_the_carton_upright(graph):
    shown = graph.listen(MarkerArray, "loose_objects", LATCHED)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(bin_to_shelf.fill_shelf, graph.client)
        graph.wait(running.done, timeout=120)
    assert running.result().success, running.result()
    poses = [{marker.ns: from_pose(marker.pose) for marker in each.markers} for each in shown]
    for name, (_, _, goal) in bin_to_shelf.PARTS.items():
        assert poses[-1][name][:3, 3] == pytest.approx(goal, abs=0.003)
    carton = np.array([each["open_carton"] for each in poses])
    assert (carton[:, 2, 3] > 0.1).sum() > 10 and carton[:, 2, 2].min() > np.cos(0.11)


def test_a_part_that_is_not_where_the_scene_says_is_an_empty_grasp(client):
    believed = lie.pose((0.4, -0.1, 0.5))  # the simulator has this block elsewhere
    assert client.add("block_1", bin_to_shelf.BLOCK, believed).success
    outcome = client.pick("block_1", speed=0.5)
    assert (outcome.state, outcome.code) == ("failed", "empty_grasp"), outcome
    assert "is not held" in client.detach("block_1").message
    assert client.remove("block_1").success


def test_the_scene_has_an_edit_when_its_call_returns(graph, client):
    assert client.joints() == pytest.approx(UP) and client.pose() == pytest.approx(ARM.fk(UP))
    goal = UP + 0.4 * TURN
    assert client.add("ball", Sphere(0.01), ARM.fk(goal) @ lie.pose((0, 0, -0.08))).success
    assert client.move_joints(goal).code == client.plan([MoveJ(goal)]).code == "collision"
    assert client.remove("ball").success
    assert "unknown object 'ball'" in client.remove("ball").message
    planned = client.plan([MoveJ(goal)])
    assert json.loads(planned.details["end"]) == pytest.approx(goal)
    assert client.joints() == pytest.approx(UP)

    assert client.add("tile", Box((0.1, 0.1, 0.01)), lie.pose((0, 0, 0.03)), "grasp_point").success
    assert client.add("ball", Sphere(0.01), ARM.fk(goal) @ lie.pose((0, 0, 0.03))).success
    assert client.attach("tile").success
    assert "tile" in client.plan([MoveJ(goal)]).message
    assert client.detach("tile").success and client.plan([MoveJ(goal)]).success
    assert client.remove("tile").success and client.remove("ball").success


def test_the_options_of_one_move_stay_with_it(client):
    there, back = dict(zip(ARM.joint_names[::-1], (UP + 0.1 * TURN)[::-1])), UP
    slow, usual = client.move_joints(there, speed_scale=0.5), client.move_joints(back)
    assert float(slow.details["duration"]) == pytest.approx(
        2 * float(usual.details["duration"]), rel=1e-4
    )
    assert client.move_to(lie.pose((0, 0, 0.02)), "grasp_point", speed_scale=0.9).success
    assert client.pose() == pytest.approx(ARM.fk(UP) @ lie.pose((0, 0, 0.02)), abs=1e-5)


def test_a_job_can_be_cancelled_or_stopped_or_replaced(graph, client):
    def begun():
        job = client.start([Wait(0.0), MoveJ(UP + TURN, speed_scale=0.02), MoveJ(UP)])
        graph.wait(lambda: job.step == 2)
        assert job.wait(0.05) is None
        return job

    assert str(begun().cancel()).startswith("stopped (cancelled): step 2 (move_j)")
    job = begun()
    assert client.add("far", Sphere(0.01), lie.pose((3, 0, 0))).success and not job.done
    assert client.run([MoveJ(UP)]).success and job.result().state == "preempted"
    job = begun()
    assert client.stop().success
    assert (job.result().code, job.step) == ("stopped", 2)
    assert client.run([MoveJ(UP)]).code == "latched" and client.remove("far").success


def await_status(graph, since, **wanted):
    """The first status of a request after `since` that has these keys."""

    def is_wanted(message):
        status = read_status(message)
        found = {"state": status.state, "code": status.code, **status.details}
        return seconds(message.header.stamp) >= since and wanted.items() <= found.items()

    heard = graph.heard["trajectory_status"]
    return read_status(graph.wait(lambda: next(filter(is_wanted, heard), None)))


def test_the_topic_takes_plain_text(graph):
    def send(text, **wanted):
        since = time.time()
        graph.publisher(String, "program").publish(String(data=text))
        return await_status(graph, since, **wanted or {"code": "invalid_input"})

    assert graph.client.resume().success
    assert send("version: 1\nsteps:\n- wait: 0\n- move_k: up").message.startswith("program:4: ")
    assert "not valid YAML" in send("{[").message and "empty" in send("").message
    assert "file" in send(f"{{version: 1, steps: [{{add: a, mesh: {URDF}}}]}}").message
    send(f"{{version: 1, stamp: [{int(time.time()) + 9}, 0], steps: []}}", code="stale_target")
    since = time.time()
    send("{version: 1, steps: [wait: 99]}", state="accepted", step="1")
    graph.publisher(Header, "cancel_program").publish(Header())
    await_status(graph, since, code="cancelled", step="1")


def test_run_and_send_at_the_command_line(graph, client, tmp_path, capsys):
    path = tmp_path / "job.yaml"
    path.write_text("version: 1\nsteps:\n  - grip: 0.03\n  - wait: 0.1\n  - remove: nothing\n")
    assert command("run", path) == 1
    assert f"{path}:5: step 3 (remove nothing): unknown object" in capsys.readouterr().err
    path.write_text("version: 1\nsteps:\n  - grip: 0.03\n  - move_j: up\n")
    assert command("run", path, "--json") == 0
    printed = capsys.readouterr()
    assert f"[2/2] {path}:4: step 2 (move_j)" in printed.err
    assert json.loads(printed.out)["step"] == 2

    goal = UP - 0.9 * TURN
    assert client.add("ball", Sphere(0.02), ARM.fk(UP - 0.45 * TURN)).success
    assert command("send", "--joints", *goal) == 1
    assert command("send", "--joints", *goal, "--detour") == 0
    assert client.joints() == pytest.approx(goal) and client.remove("ball").success


def test_ctrl_c_in_a_script_ends_its_program(graph):
    script = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from robotic_arm_ik.programs import Wait; from robotic_arm_ik.ros import ArmClient\n"
        f"ArmClient({NAMESPACE!r}).run([Wait(99)])"
    )
    assert graph.client.resume().success
    since = time.time()
    with subprocess.Popen([sys.executable, "-c", script], cwd=ROOT) as process:
        await_status(graph, since, state="accepted", step="1")
        process.send_signal(signal.SIGINT)
        await_status(graph, since, code="cancelled")
