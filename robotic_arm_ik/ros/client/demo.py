"""The demo's part on ROS: poses go to freshly started nodes, and TF says where the tool went."""

import os
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.planning.outcome import Outcome
from robotic_arm_ik.ros.bringup.graph import plan_graph
from robotic_arm_ik.ros.bringup.supervisor import discovery, running
from robotic_arm_ik.ros.client.arm_client import ArmClient
from robotic_arm_ik.ros.scene.frame_listener import FrameListener

_TIMEOUT = 120.0  # s


def visit(
    arguments: Mapping[str, str], base: str, tool: str, targets: Sequence[Array]
) -> Iterator[tuple[Outcome, Array | None]]:
    """Yields each target's outcome and the tool's pose in TF. A failure prints the nodes' log."""
    os.environ.update(discovery(private=True))
    with (
        tempfile.TemporaryFile("w+") as log,
        running(plan_graph(arguments), log),
        ArmClient(timeout=_TIMEOUT) as client,
    ):
        frames = FrameListener(client._node)
        for target in targets:
            outcome = client.move_to(target)
            reached = _read_from_tf(client, frames, tool, base) if outcome.success else None
            if reached is None:
                log.seek(0)
                sys.stderr.write(log.read())
            yield outcome, reached


def _read_from_tf(client: ArmClient, frames: FrameListener, tool: str, base: str) -> Array | None:
    """Waits until TF has reached the present."""
    moment, poses = time.time(), []

    def look() -> bool:
        with frames.tree(since=moment) as tree, suppress(InputError):
            if tree.newest >= moment:
                poses.append(tree.pose(tool, base, tree.newest))
        return bool(poses)

    return poses[0] if client._node.wait(look, _TIMEOUT) else None
