"""rclpy nodes that only exchange our messages. The arguments are the kind and a namespace."""

import sys

import rclpy
from control_msgs.msg import JointTrajectoryControllerState
from geometry_msgs.msg import PoseStamped, TransformStamped, TwistStamped
from rclpy.qos import qos_profile_sensor_data as best_effort
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray
from tf2_msgs.msg import TFMessage

NAMES = [f"joint_{number}" for number in range(1, 7)]
ZEROS = [0.0] * 6


def republisher(node):
    publisher = node.create_publisher(JointState, "joint_target", 10)

    def on_target(target):
        publisher.publish(JointState(header=target.header, name=NAMES, position=ZEROS))

    node.create_subscription(PoseStamped, "target_pose", on_target, 10)


def twist_relay(node):
    publisher = node.create_publisher(Float64MultiArray, "commands", 10)

    def on_twist(message):
        publisher.publish(Float64MultiArray(data=[message.twist.linear.z] * 7))

    node.create_subscription(TwistStamped, "servo_node/delta_twist_cmds", on_twist, 10)


def repeating(node, messages):
    """A callback that publishes ready-made messages."""
    publishers = [(node.create_publisher(type(m), topic, 10), m) for topic, m in messages.items()]

    def publish(*_):
        for publisher, message in publishers:
            publisher.publish(message)

    return publish


def driver(node):
    state = JointTrajectoryControllerState(joint_names=NAMES)
    for point in (state.reference, state.feedback):
        point.positions = point.velocities = ZEROS
    joints = JointState(name=NAMES, position=ZEROS, velocity=ZEROS)
    node.create_timer(0.01, repeating(node, {"joint_states": joints, "controller_state": state}))


def broadcaster(node):
    messages = {
        f"tool/{name}": TwistStamped() for name in ("body_twist", "spatial_twist", "velocity")
    }
    messages["tool/pose"] = PoseStamped()
    messages["tf"] = TFMessage(transforms=[TransformStamped(child_frame_id=n) for n in NAMES])
    node.create_subscription(JointState, "joint_states", repeating(node, messages), best_effort)


def listener(node):
    for message_type, topic in (
        (JointState, "joint_states"),
        (JointTrajectoryControllerState, "controller_state"),
        (TFMessage, "tf"),
    ):
        node.create_subscription(message_type, topic, lambda _: None, best_effort)


if __name__ == "__main__":
    kind, namespace = sys.argv[1:]
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    baseline = rclpy.create_node(kind, namespace=namespace)
    {f.__name__: f for f in (republisher, twist_relay, driver, broadcaster, listener)}[kind](
        baseline
    )
    rclpy.spin(baseline)
