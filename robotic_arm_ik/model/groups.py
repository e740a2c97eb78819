"""The robot's named groups of joints."""

from collections.abc import Collection
from typing import NamedTuple

from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.parsers.srdf import Srdf

DEFAULT_GROUP = "arm"


class GroupChain(NamedTuple):
    """The serial chain of a group, from the link `base` to the link `tip`."""

    base: str
    tip: str
    is_configured: bool  # whether it has just the joints of the arm that was configured


def group_chains(arm: Arm, srdf: Srdf | None) -> dict[str, GroupChain | None]:
    """The SRDF's groups by name or, if there are none, the configured chain as the group `arm`.

    A group that is not one serial chain has None.
    """
    if srdf is None or not srdf.groups:
        return {DEFAULT_GROUP: GroupChain(arm.base, arm.tip, True)}
    chains: dict[str, GroupChain | None] = dict.fromkeys(srdf.groups)
    for name, group in srdf.groups.items():
        if group.chain is not None:
            (base, tip), is_configured = group.chain, set(group.joints) == set(arm.joint_names)
            chains[name] = GroupChain(arm.base if is_configured else base, tip, is_configured)
    return chains


def hand_joints(arm: Arm, srdf: Srdf | None) -> set[str]:
    """The joints of the SRDF's end effectors, and all others beyond the arm's last."""
    robot, last = arm.robot, [joint for joint in arm.joints if joint.moves][-1]
    joints = {name for name, joint in robot.drivers.items() if last in robot.joints_to(joint.child)}
    if srdf is not None:
        joints.update(*(srdf.groups[name].joints for name in srdf.end_effectors))
    return joints - set(arm.joint_names)


def arm_chain(srdf: Srdf, joints: Collection[str] = ()) -> tuple[str, str] | None:
    """The base and tip of the SRDF's arm: its longest serial group of these joints.

    Without `joints`, it is the longest one that has no joint of an end effector.
    """
    hands = {joint for name in srdf.end_effectors for joint in srdf.groups[name].joints}
    groups = [
        group
        for group in srdf.groups.values()
        if group.chain
        and ({*group.joints} <= {*joints} if joints else hands.isdisjoint(group.joints))
    ]
    return max(groups, key=lambda group: len(group.joints)).chain if groups else None
