"""Keeps a simulated clock running while a node is busy, as it is until it is ready."""

from rosgraph_msgs.msg import Clock

from robotic_arm_ik.ros.runtime.callback_thread import CallbackThread
from robotic_arm_ik.ros.runtime.node import ArmNode


def follow_clock_in_thread(node: ArmNode) -> None:
    """Call before the node spins. Without `use_sim_time` it does nothing."""
    for subscription in node.subscriptions:
        if subscription.msg_type is Clock:
            thread = CallbackThread(node, "clock")
            for entity in (subscription, *subscription.event_handlers):
                entity.callback_group = thread
            thread.start()
