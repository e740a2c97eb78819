"""The nodes and their client. Nothing else in the package imports ROS."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from robotic_arm_ik.ros.client.arm_client import ArmClient

__all__ = ["ArmClient"]

# So that `python -m robotic_arm_ik.ros.ik_node` runs that node, as does an older entry point.
__path__.append(f"{__path__[0]}/nodes")


def __getattr__(name: str) -> Any:
    if name != "ArmClient":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from robotic_arm_ik.ros.client.arm_client import (
        ArmClient,  # here, so that `graph` imports without ROS
    )

    return ArmClient
