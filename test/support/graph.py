"""Real node processes for tests and benchmarks, and a node that talks to them."""

import os
import signal
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped
from rcl_interfaces.srv import SetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger

from robotic_arm_ik.ros.bringup.graph import plan_graph
from robotic_arm_ik.ros.bringup.supervisor import end_process, ros_arguments, start_process
from robotic_arm_ik.ros.conversions.messages import seconds, to_pose, to_time
from robotic_arm_ik.ros.runtime.status import read_status
from support.forked import ForkedProcess, can_fork

PATIENCE = 30.0
COMPILING = 300.0
ROOT = Path(__file__).parents[2]


class Processes:
    """Starts executables with launch arguments, and ends them all on leaving."""

    def __init__(self):
        self._folder = tempfile.TemporaryDirectory()
        self._logs, self._ready_words = {}, {}

    def start(self, executable, parameters=None, **arguments):
        """`parameters` go to the node as they are, past the graph's defaults."""
        graph = plan_graph({name: str(value) for name, value in arguments.items()})
        quick = {"wait_for_discovery": False}  # each test has a namespace of its own
        graph = replace(graph, parameters={**quick, **graph.parameters, **(parameters or {})})
        folder = Path(tempfile.mkdtemp(dir=self._folder.name))
        path = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
        with (folder / "log").open("w") as log:
            if can_fork():
                words = ros_arguments(graph, folder / "parameters.yaml")
                process = ForkedProcess(executable, words, log.name)
            else:
                variables = {**os.environ, "PYTHONPATH": path}
                process = start_process(executable, graph, folder, log, variables)
        self._logs[process] = folder / "log"
        with_moveit = (
            executable == "arm_nodes" and graph.parameters.get("moveit", "false") != "false"
        )
        is_bridge = with_moveit or executable == "moveit_bridge"  # the last node of its process
        self._ready_words[process] = "moveit_bridge]: " * is_bridge + "ready: "
        return process

    def start_graph(self, **arguments):
        """All that the launch file would start, by executable."""
        graph = plan_graph({name: str(value) for name, value in arguments.items()})
        return {name: self.start(name, **arguments) for name in graph.executables}

    def log(self, process):
        return self._logs[process].read_text()

    def wait_ready(self):
        deadline = time.monotonic() + COMPILING
        for process, words in self._ready_words.items():
            while process.poll() is None and words not in self.log(process):
                assert time.monotonic() < deadline, self.log(process)
                time.sleep(0.05)
            assert process.poll() in (None, 0, -signal.SIGKILL), self.log(process)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._logs:
            process.terminate()
        for process in self._logs:
            end_process(process)
        logs = "".join(map(self.log, self._logs))
        self._folder.cleanup()
        sys.stderr.write(logs)
        assert "Traceback" not in logs


class Probe:
    """A user's node. It records what it subscribes to, in `heard`, while it waits."""

    def __init__(self, namespace=""):
        self.context = rclpy.Context()
        rclpy.init(args=[], context=self.context, signal_handler_options=SignalHandlerOptions.NO)
        self.node = rclpy.create_node("probe", context=self.context, namespace=namespace)
        self.executor = SingleThreadedExecutor(context=self.context)
        self.executor.add_node(self.node)
        self.heard = defaultdict(list)
        self._publishers, self._clients, self._subscribed = {}, {}, {}
        self.listen(DiagnosticArray, "ik_status")
        self.listen(DiagnosticArray, "trajectory_status")
        self.listen(JointState, "joint_states")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.executor.shutdown()
        self.node.destroy_node()
        self.context.shutdown()

    def listen(self, message_type, topic, qos=1000):
        if topic not in self._subscribed:
            record = partial(self._record, topic)
            self._subscribed[topic] = self.node.create_subscription(
                message_type, topic, record, qos
            )
        return self.heard[topic]

    def _record(self, topic, message):
        """Takes all else that waits too. At one message for each wait, a backlog would last."""
        self.heard[topic].append(message)
        for name, subscription in list(self._subscribed.items()):
            while taken := subscription.handle.take_message(subscription.msg_type, False):
                self.heard[name].append(taken[0])

    def wait(self, condition, timeout=PATIENCE):
        """Spins until `condition` gives something true, and returns that."""
        deadline = time.monotonic() + timeout
        while not (value := condition()):
            statuses = [*self.heard["ik_status"][-3:], *self.heard["trajectory_status"][-3:]]
            assert time.monotonic() < deadline, [str(read_status(s)) for s in statuses]
            self.executor.spin_once(timeout_sec=0.01)
        return value

    def spin(self, duration):
        end = time.monotonic() + duration
        while (left := end - time.monotonic()) > 0:
            self.executor.spin_once(timeout_sec=left)

    def publisher(self, message_type, topic, qos=10, listeners=1):
        if topic not in self._publishers:
            self._publishers[topic] = self.node.create_publisher(message_type, topic, qos)
        publisher = self._publishers[topic]
        self.wait(lambda: publisher.get_subscription_count() >= listeners)
        return publisher

    def publishers_of(self, topic):
        return self.node.count_publishers(self.node.resolve_topic_name(topic))

    def send(self, topic, message, stamp=None):
        """Publishes a request, stamped now by default, and gives its stamp."""
        publisher = self.publisher(type(message), topic, listeners=1 + (topic in self._subscribed))
        message.header.stamp = to_time(time.time() if stamp is None else stamp)
        publisher.publish(message)
        return message.header.stamp

    def send_pose(self, pose, frame="", stamp=None):
        message = PoseStamped(pose=to_pose(pose))
        message.header.frame_id = frame
        return self.send("target_pose", message, stamp)

    def send_joints(self, arm, q, stamp=None):
        message = JointState(name=arm.joint_names, position=[float(value) for value in q])
        return self.send("joint_target", message, stamp)

    def statuses(self, stamp, topic="trajectory_status"):
        return [read_status(m) for m in self.heard[topic] if m.header.stamp == stamp]

    def accepted(self, stamp):
        (first, *_) = self.wait(lambda: self.statuses(stamp))
        assert first.state == "accepted", first
        return first

    def outcome(self, stamp, timeout=PATIENCE):
        """The request's final status, from either node."""

        def final():
            both = self.statuses(stamp, "ik_status") + self.statuses(stamp)
            return [outcome for outcome in both if outcome.state != "accepted"]

        (outcome,) = self.wait(final, timeout)
        return outcome

    def until_connected(self, arm):
        """Waits until a request is answered on both status topics, and the nodes see the arm."""
        self.joints(arm)

        def answered():
            stamp = self.send_pose(arm.fk(self.joints(arm)))
            self.spin(0.2)
            return stamp if self.statuses(stamp, "ik_status") and self.statuses(stamp) else None

        self.wait(lambda: (stamp := answered()) and self.outcome(stamp).success)

    def joints(self, arm):
        """The arm's joints, from states that are newer than this call. A driver may split them."""
        now, states, latest = time.time(), self.heard["joint_states"], {}
        first = len(states)

        def is_complete():
            for state in states[first:]:
                if seconds(state.header.stamp) > now:
                    latest.update(zip(state.name, state.position))
            return latest.keys() >= set(arm.joint_names)

        self.wait(is_complete)
        return np.array([latest[name] for name in arm.joint_names])

    def trace(self, arm, since):
        """The times and positions of the joint states after a time."""
        states = [m for m in self.heard["joint_states"] if seconds(m.header.stamp) > since]
        times = np.array([seconds(m.header.stamp) for m in states])
        return times, np.array([positions_of(arm, m) for m in states])

    def at_rest(self, arm, duration=0.25):
        before = self.joints(arm)
        self.spin(duration)
        return np.abs(self.joints(arm) - before).max() < 1e-6

    def call(self, service_type, name, request):
        if name not in self._clients:
            self._clients[name] = self.node.create_client(service_type, name)
        self.wait(self._clients[name].service_is_ready)
        future = self._clients[name].call_async(request)
        self.wait(future.done)
        return future.result()

    def trigger(self, name):
        assert self.call(Trigger, name, Trigger.Request()).success

    def set_parameters(self, node, **values):
        """The reasons for refusing, which are empty where a value was taken."""
        changes = [
            Parameter(name, value=value).to_parameter_msg() for name, value in values.items()
        ]
        request = SetParameters.Request(parameters=changes)
        results = self.call(SetParameters, f"{node}/set_parameters", request).results
        return "".join(result.reason for result in results if not result.successful)


def positions_of(arm, state):
    values = dict(zip(state.name, state.position))
    return np.array([values.get(name, np.nan) for name in arm.joint_names])
