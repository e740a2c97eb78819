"""What Pilz's LIN and CIRC add to a request: Cartesian limits, and the third point of an arc."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from moveit_msgs.msg import Constraints

from robotic_arm_ik import lie
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.collision.geometry.shapes import placement
from robotic_arm_ik.planning.cartesian.segments import NoCircleError
from robotic_arm_ik.planning.groups.group_planner import ArcPoint, SpeedScaling
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.planning.sequences.steps import ToolLimits
from robotic_arm_ik.ros.bringup.moveit_config.cartesian_limits import CartesianLimits
from robotic_arm_ik.ros.conversions.messages import xyz
from robotic_arm_ik.ros.moveit.bridge_context import BridgeContext
from robotic_arm_ik.ros.moveit.error_codes import refused_as
from robotic_arm_ik.ros.moveit.scene.state import SceneState


def read_arc_point(message: Constraints, bridge: BridgeContext, state: SceneState) -> ArcPoint:
    """Reads the path constraints of a CIRC request, which give a point and constrain nothing."""
    places = message.position_constraints
    if message.name not in ("center", "interim"):
        words = f"CIRC needs path constraints named 'center' or 'interim', not {message.name!r:.60}"
        raise RefusalError(Status.INVALID_MOTION, words)
    if len(places) != 1 or len(places[0].constraint_region.primitive_poses) != 1:
        words = "CIRC's path constraints need one position constraint with one primitive pose"
        raise RefusalError(Status.INVALID_MOTION, words)
    (place,) = places
    with refused_as(Status.INVALID_MOTION):
        point = placement(lie.pose(xyz(place.constraint_region.primitive_poses[0].position)))
    position = (bridge.frame(place.header.frame_id, state) @ point)[:3, 3]
    tip = bridge.tip(place.link_name, state) if place.link_name else None
    return ArcPoint(position, message.name == "center", tip)


@contextmanager
def refusing_bad_arcs() -> Iterator[None]:
    """Gives points that make no circle the code that Pilz gives them."""
    try:
        yield
    except NoCircleError as error:
        raise RefusalError(Status.INVALID_MOTION, str(error)) from None


def on_the_tool(speed: SpeedScaling, limits: CartesianLimits, node_scale: float) -> SpeedScaling:
    """Moves a request's scaling factors from the joints' limits to the Cartesian ones.

    Like Pilz, this brakes at `max_trans_acc` too, and does not use `max_trans_dec`.
    """
    velocity = min(speed.velocity, node_scale)
    tool = ToolLimits(
        velocity * min(speed.tip_speed or limits.max_trans_vel, limits.max_trans_vel),
        velocity * limits.max_rot_vel,
        min(speed.acceleration, node_scale**2) * limits.max_trans_acc,
    )
    return replace(speed, velocity=1.0, acceleration=1.0, tool_limits=tool)
