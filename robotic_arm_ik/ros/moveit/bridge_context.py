"""What all of the bridge's services share: groups, frames, links and the robot's state."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from moveit_msgs.msg import AttachedCollisionObject, RobotState

from robotic_arm_ik import lie
from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError, unknown_name
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.execution.executor import TrajectoryExecutor
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.link_frame import LinkFrame
from robotic_arm_ik.planning.constraints.constraint import Constraint
from robotic_arm_ik.planning.groups.planning_groups import (
    PlanningGroup,
    PlanningGroups,
    SolverOptions,
)
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.planning.state_validator import StateValidator, snapshot_of
from robotic_arm_ik.ros.bringup.moveit_config.cartesian_limits import read_cartesian_limits
from robotic_arm_ik.ros.conversions.messages import to_transform
from robotic_arm_ik.ros.moveit.error_codes import refused_as
from robotic_arm_ik.ros.moveit.scene.collision_objects import subframes_of, write_object
from robotic_arm_ik.ros.moveit.scene.octomaps import Octomaps
from robotic_arm_ik.ros.moveit.scene.planning_frame import PlanningFrame
from robotic_arm_ik.ros.moveit.scene.state import SceneState
from robotic_arm_ik.ros.runtime.node import ArmNode
from robotic_arm_ik.ros.runtime.parameters import Settings
from robotic_arm_ik.ros.scene.move_reporter import MoveReporter
from robotic_arm_ik.ros.scene.workcell import Workcell

_LARGEST_POSITION = 1e6


class BridgeContext:
    """Looks up what a request names. Poses are in the root link's frame."""

    groups: PlanningGroups

    def __init__(self, node: ArmNode, cell: Workcell, reporter: MoveReporter) -> None:
        self.node, self.cell, self.reporter = node, cell, reporter
        self.prefix = node.settings.frame_prefix
        self.fixed_frames: dict[str, Array] = {}  # from planning scenes, in the planning frame
        self.world = PlanningFrame(node, cell)
        path = node.settings.cartesian_limits
        self.cartesian_limits = read_cartesian_limits(path) if path else None
        self.on_load: list[Callable[[], None]] = []  # for a new description
        self.on_wind_down: list[Callable[[], None]] = []
        self.octomaps = Octomaps(has_cameras=bool(cell.node.settings.point_cloud_topics))
        self.scene_fault = ""  # why move_group's scene could not be taken over

    def configure(self, settings: Settings) -> None:
        options = settings.as_dataclass(SolverOptions)
        groups = PlanningGroups(self.cell.arm, self.cell.scene.srdf, options)
        for group in (groups[name] for name in groups.own):
            group.solver(group.tip).warm_up()
        self.groups = groups
        self.world.load()

    @property
    def executor(self) -> TrajectoryExecutor:
        assert self.cell.executor is not None
        return self.cell.executor

    @property
    def may_search(self) -> bool:
        """A real arm takes new routes only if it was asked to."""
        settings = self.cell.node.settings
        is_real = bool(settings.controller or settings.output)
        return not is_real or settings.detours or bool(settings.moveit_config)

    @property
    def planning_frame(self) -> str:
        return self.world.name

    def current_state(self) -> SceneState:
        """The joints as they were last measured, in the live scene."""
        scene = self.cell.scene
        return SceneState(
            scene.arm.robot, self.cell.joints.positions(), scene, self.world.root_pose
        )

    def checked_scene(self, scene_state: SceneState, arm: Arm) -> Scene | None:
        """The scene that moves of that chain are checked in, or None if checking is off."""
        if not self.node.settings.check_collisions:
            return None
        if self.scene_fault:
            raise RefusalError(Status.NO_SCENE, self.scene_fault)
        return scene_state.scene_for(arm)

    def validator(
        self,
        group: PlanningGroup,
        scene_state: SceneState,
        constraints: Sequence[Constraint],
        avoid_collisions: bool,
        deadline: float,
    ) -> StateValidator:
        """What the configurations of one request are checked against."""
        scene = (
            snapshot_of(self.checked_scene(scene_state, group.arm)) if avoid_collisions else None
        )
        return StateValidator(group.joint_names, scene, None, constraints, scene_state, deadline)

    def require_known(self, state: RobotState, joints: list[str]) -> None:
        """Joints that a request leaves out must have been measured just now."""
        missing = [name for name in joints if name not in state.joint_state.name]
        if missing:
            max_age = self.node.settings.max_joint_state_age
            max_age = float("inf") if self.executor.tolerances.open_loop else max_age
            self.cell.joints.require(missing, self.node.now(), max_age)

    def tip(self, name: str, scene_state: SceneState) -> LinkFrame:
        """A link, a held object, or a held object's subframe."""
        links = scene_state.robot.links
        if name in links:
            return LinkFrame(name)
        tip = self._link_frame(name, scene_state, held_only=True)
        if tip is None:
            raise RefusalError(Status.INVALID_LINK, unknown_name("link", name, links))
        return tip

    def frame(self, name: str, scene_state: SceneState) -> Array:
        """The robot's own frames are placed by the state, and others by the latest TF."""
        name = name.lstrip("/") or self.planning_frame
        if tip := self._link_frame(name, scene_state, held_only=False):
            return tip.pose(scene_state)
        return lie.inverse(scene_state.root_pose) @ self._in_planning_frame(name)

    def _in_planning_frame(self, name: str) -> Array:
        if name == self.world.parent:
            return self.world.parent_pose
        with refused_as(Status.UNKNOWN_FRAME):
            try:
                in_base = self.cell.frame_in_base(name, 0.0, self.node)
            except InputError:
                if name in self.fixed_frames:
                    return self.fixed_frames[name]
                if (in_parent := self.world.beside_robot(name)) is None:
                    raise
                return self.world.parent_pose @ in_parent
        present = self.current_state()
        return present.root_pose @ present.link_pose(self.cell.arm.base) @ in_base

    def _link_frame(self, name: str, scene_state: SceneState, held_only: bool) -> LinkFrame | None:
        for link in (name, name.removeprefix(self.prefix)):
            if link in scene_state.robot.links:
                return LinkFrame(link)
        objects = scene_state.scene.objects
        owner, _, subframe = (name, "", "") if name in objects else name.rpartition("/")
        item = objects.get(owner)
        if item is None or (held_only and not item.held):
            return None
        if not subframe:
            return LinkFrame(item.frame, item.pose)
        offset = subframes_of(item.shape).get(subframe)
        return None if offset is None else LinkFrame(item.frame, item.pose @ offset)

    def write_state(
        self, state: RobotState, scene_state: SceneState, with_held: bool = True
    ) -> None:
        """Fill a message with all joints that move, mimics too, and with what the robot holds."""
        robot, joints = scene_state.robot, state.joint_state
        moving = [joint for joint in robot.joints.values() if joint.moves]
        joints.header.frame_id = self.planning_frame
        joints.header.stamp = self.node.get_clock().now().to_msg()
        if self.world.joint:
            virtual = state.multi_dof_joint_state
            virtual.header, virtual.joint_names = joints.header, [self.world.joint]
            virtual.transforms = [to_transform(scene_state.root_pose)]
        joints.name.extend(joint.name for joint in moving)
        joints.position.extend(robot.joint_value(joint, scene_state.positions) for joint in moving)
        if with_held:
            state.attached_collision_objects = self.held_objects(scene_state.scene)
        state.is_diff = not with_held

    def held_objects(self, scene: Scene) -> list[AttachedCollisionObject]:
        return [
            AttachedCollisionObject(
                link_name=item.frame,
                object=write_object(name, item.shape, item.pose, item.frame),
                touch_links=sorted(item.touch),
            )
            for name, item in scene.objects.items()
            if item.held
        ]


def with_joints(scene_state: SceneState, state: RobotState) -> SceneState:
    """The state with a message's joint values. Joints of other robots are passed over."""
    names, positions, robot = state.joint_state.name, state.joint_state.position, scene_state.robot
    if len(names) != len(positions):
        raise RefusalError(
            Status.INVALID_STATE, f"{len(names)} joints have {len(positions)} positions"
        )
    if not names:
        return scene_state
    given = {name: value for name, value in zip(names, positions) if name in robot.drivers}
    if not given and robot.joints.keys().isdisjoint(names):
        raise RefusalError(Status.INVALID_STATE, unknown_name("joint", names[0], robot.drivers))
    for name, value in given.items():
        if not abs(value) < _LARGEST_POSITION:
            raise RefusalError(Status.INVALID_STATE, f"the state has {name} at {value}")
    return replace(scene_state, positions={**scene_state.positions, **given})
