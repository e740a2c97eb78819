"""Parameter files, bad arguments and shutting down, on real processes."""

import signal
import subprocess
import sys

import pytest
import yaml
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from rcl_interfaces.msg import Parameter as ParameterMessage
from rcl_interfaces.srv import GetParameters, ListParameters
from rclpy.parameter import Parameter
from support.arms import load
from support.graph import COMPILING, ROOT, Processes

from robotic_arm_ik.ros.conversions.messages import to_pose


def dump(probe, node):
    """A node's parameters, as `ros2 param dump` gathers them."""
    names = probe.call(ListParameters, f"{node}/list_parameters", ListParameters.Request())
    request = GetParameters.Request(names=names.result.names)
    values = probe.call(GetParameters, f"{node}/get_parameters", request).values
    messages = (ParameterMessage(name=n, value=v) for n, v in zip(request.names, values))
    found = {m.name: Parameter.from_parameter_msg(m).value for m in messages}
    return {name: v.tolist() if hasattr(v, "tolist") else v for name, v in found.items()}


def test_an_argument_comes_before_every_section_of_the_file(processes, probe, namespace, tmp_path):
    sections = {
        "/**": {"ros__parameters": {"padding": 0.01, "tool_speed": 0.1, "stall_timeout": 6}},
        f"/{namespace}/trajectory_node": {"ros__parameters": {"speed_scale": 0.9, "tool_speed": 2}},
    }
    (path := tmp_path / "params.yaml").write_text(yaml.dump(sections, sort_keys=False))
    arguments = {"speed_scale": 0.2, "stall_timeout": 7, "output": "trajectory"}
    processes.start("arm_nodes", params_file=path, namespace=namespace, **arguments)
    expected = {**arguments, "padding": 0.01, "tool_speed": 2}
    assert dump(probe, "trajectory_node").items() >= expected.items()


def test_the_dump_of_one_node_starts_the_same_arm(probe, namespace, tmp_path):
    with Processes() as processes:
        settings = {"urdf": "desk_arm", "speed_scale": 0.7, "floor_height": -0.1}
        processes.start("arm_nodes", namespace=namespace, **settings)
        dumped = dump(probe, "trajectory_node")
    assert dumped["tool"] == [] and "use_sim_time" in dumped
    section = {f"/{namespace}/trajectory_node": {"ros__parameters": dumped}}
    (path := tmp_path / "dump.yaml").write_text(yaml.dump(section))
    with Processes() as processes:
        processes.start_graph(params_file=path, namespace=namespace)
        processes.wait_ready()
        probe.until_connected(load("desk_arm"))
        assert dump(probe, "trajectory_node") == dumped


def test_a_file_with_nothing_for_this_arm_starts_it_all_the_same(
    processes, probe, namespace, tmp_path
):
    text = "/elsewhere/**: {ros__parameters: {urdf: cobot, controller: arm}}"
    (path := tmp_path / "params.yaml").write_text(text)
    processes.start("tf_broadcaster", params_file=path, namespace=namespace)
    assert dump(probe, "tf_broadcaster")["urdf"] == ""


INTERRUPTED_WHILE_IMPORTING = """
import os, signal, sys
from robotic_arm_ik.ros.bringup import executables

signal.signal(signal.SIGINT, signal.default_int_handler)
def interrupt(event, arguments):
    if event == "import" and arguments[0] == "numpy":
        os.kill(os.getpid(), signal.SIGINT)
sys.addaudithook(interrupt)
executables.sim_arm()
"""


def test_a_node_that_launch_interrupts_while_it_imports_ends_quietly():
    command = [sys.executable, "-c", INTERRUPTED_WHILE_IMPORTING]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    ("words", "cause"),
    [(["-p", "controller:=my arm"], "my arm"), (["--params-file", "missing.yaml"], "missing.yaml")],
)
def test_a_setting_that_ros_itself_refuses_gets_no_traceback(words, cause, namespace):
    node = ["-m", "robotic_arm_ik.ros.arm_nodes", "--ros-args", "-r", f"__ns:=/{namespace}"]
    command = [sys.executable, *node, "-p", "urdf:=desk_arm", *words]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=COMPILING)
    assert done.returncode == 2 and cause in done.stderr and "Traceback" not in done.stderr


def test_shutting_down_in_the_middle_of_planning_is_quiet(processes, probe, namespace):
    arm = load("industrial_arm")
    nodes = processes.start_graph(namespace=namespace)["arm_nodes"]
    processes.wait_ready()
    probe.until_connected(arm)
    poses = [to_pose(arm.fk(arm.home + 0.05 * (index % 2))) for index in range(60)]
    path = Path(poses=[PoseStamped(pose=pose) for pose in poses])
    probe.send("pose_waypoints", path)
    nodes.send_signal(signal.SIGINT)
    path.header.stamp.sec = path.header.stamp.nanosec = 0

    def ended():  # the planner is to be at work whenever the node is destroyed
        probe.publisher(Path, "pose_waypoints", listeners=0).publish(path)
        return nodes.poll() is not None

    probe.wait(ended)
    assert nodes.returncode == 0 and "InvalidHandle" not in processes.log(nodes)


OUTLASTING_JOB = """
import os, signal, time
from std_msgs.msg import Empty
from robotic_arm_ik.execution.request import Request
from robotic_arm_ik.execution.submission import RequestQueue
from robotic_arm_ik.ros.runtime.node import ArmNode
from robotic_arm_ik.ros.runtime.process import Worker, run

class Busy(ArmNode):
    def __init__(self):
        super().__init__("trajectory_node")
        self.publisher, self.worker = self.create_publisher(Empty, "busy", 1), Worker(self)
        self.create_timer(0.1, lambda: self.worker.put(self.serve_for_ever))

    def destroy_node(self):
        super().destroy_node()
        time.sleep(0.2)

    def serve_for_ever(self):
        os.kill(os.getpid(), signal.SIGINT)
        queue = RequestQueue()
        while True:
            queue.put(Request(None))
            queue.serve(lambda _: self.publisher.publish(Empty()))

run(lambda: [Busy()])
"""


def test_a_job_that_outlasts_its_node_prints_nothing():
    command = [sys.executable, "-c", OUTLASTING_JOB]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=COMPILING)
    assert (done.returncode, done.stderr) == (0, "")
