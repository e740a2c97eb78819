"""The robot's named groups of joints."""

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
