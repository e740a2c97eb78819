"""Drives the tool from a game controller, by turning `sensor_msgs/Joy` into twists.

    robotic-arm-ik up --servo
    ros2 run joy game_controller_node --ros-args -p autorepeat_rate:=50.0
    python examples/joystick.py

The arm moves only while the left shoulder button is held. The left stick moves the tool along x
and y. The right stick moves it along z and turns it about z, or with the right shoulder button
tilts it. The numbers are those of `game_controller_node`, which are the same for every make.
"""

from contextlib import suppress

import rclpy
from geometry_msgs.msg import TwistStamped
from rclpy.executors import ExternalShutdownException
from sensor_msgs.msg import Joy

LEFT_X, LEFT_Y, RIGHT_X, RIGHT_Y = range(4)  # left and up are positive
LEFT_SHOULDER, RIGHT_SHOULDER = 9, 10


def to_twist(joy: Joy) -> TwistStamped:
    """A unitless twist in the base's axes. It keeps the stamp, so that a late one is refused."""
    message = TwistStamped()
    message.header.stamp = joy.header.stamp
    if len(joy.axes) <= RIGHT_Y or len(joy.buttons) <= RIGHT_SHOULDER:
        return message
    if joy.buttons[LEFT_SHOULDER]:
        linear, angular = message.twist.linear, message.twist.angular
        linear.x, linear.y = joy.axes[LEFT_Y], joy.axes[LEFT_X]
        if joy.buttons[RIGHT_SHOULDER]:
            angular.x, angular.y = -joy.axes[RIGHT_X], joy.axes[RIGHT_Y]
        else:
            linear.z, angular.z = joy.axes[RIGHT_Y], joy.axes[RIGHT_X]
    return message


if __name__ == "__main__":
    rclpy.init()
    node = rclpy.create_node("joystick")
    twists = node.create_publisher(TwistStamped, "servo_node/delta_twist_cmds", 10)
    node.create_subscription(Joy, "joy", lambda joy: twists.publish(to_twist(joy)), 10)
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(node)
