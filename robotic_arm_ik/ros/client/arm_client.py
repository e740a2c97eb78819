"""A client for the nodes: single moves, the scene, the gripper and whole programs."""

import atexit
from collections.abc import Mapping, Sequence
from typing import Any

from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from numpy.typing import ArrayLike
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_array, as_number, as_pose, as_poses, as_positive
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.collision.geometry.shapes import Shape
from robotic_arm_ik.planning.outcome import Outcome, State
from robotic_arm_ik.planning.sequences.moves import MoveJ, MoveL
from robotic_arm_ik.programs import Add, Attach, Detach, Grasp, Pick, Place, Remove
from robotic_arm_ik.ros.client.arm_observer import ArmObserver
from robotic_arm_ik.ros.client.client_node import ClientNode
from robotic_arm_ik.ros.client.gripper import GripperClient, gentle_effort
from robotic_arm_ik.ros.client.job import Job
from robotic_arm_ik.ros.client.program_client import ProgramClient, Steps
from robotic_arm_ik.ros.client.requester import Requester
from robotic_arm_ik.ros.client.servo_client import ServoClient
from robotic_arm_ik.ros.conversions.messages import to_pose
from robotic_arm_ik.ros.runtime.node import RELIABLE


class ArmClient:
    """Commands running nodes. Each command but `start` and `jog` waits for its end.

    An `Outcome` has `success`, `state`, `code` and `message`. If the nodes do not answer, or end or
    restart during a move, its code is `no_answer`. `stop` may be called from another thread. The
    client has a ROS context of its own, so it needs no `rclpy.init` and disturbs none.

        with ArmClient() as arm:
            print(arm.move_joints([0, 0.2, 0.2, 0, 1.0, 0]))

    Args:
        namespace: The namespace that the nodes were started in.
        timeout: The longest wait for the nodes, for their first answer, and for the gripper, in s.
            A move itself may take longer.
        use_sim_time: Whether to stamp requests with the time on /clock, as the nodes then need.
        gripper_action: The GripperCommand or ParallelGripperCommand action that `grip` calls.
            Programs, picks and places use trajectory_node's parameter of that name.

    Raises:
        InputError: From any call, for a bad argument or after `close`.
    """

    def __init__(
        self,
        namespace: str = "",
        *,
        timeout: float = 30.0,
        use_sim_time: bool = False,
        gripper_action: str = "gripper_cmd",
    ) -> None:
        self._timeout = as_positive(timeout, "timeout")
        self._node = node = ClientNode("arm_client", namespace, use_sim_time)
        self._observer = ArmObserver(node, self._timeout)
        self._requester = Requester(node, self._timeout, self._observer.await_driver)
        self._programs = ProgramClient(node, self._requester)
        self._pose = node.create_publisher(PoseStamped, "target_pose", RELIABLE)
        self._joints = node.create_publisher(JointState, "joint_target", RELIABLE)
        self._path = node.create_publisher(Path, "pose_waypoints", RELIABLE)
        self._stop, self._resume = (node.create_client(Trigger, n) for n in ("stop", "resume"))
        self._gripper = GripperClient(node, gripper_action, node.call)
        self._servo = ServoClient(node)
        node.start()
        atexit.register(self.close)

    def joints(self) -> Array:
        """Returns the measured joint values (dof,) in chain order, in rad or m.

        Raises:
            TimeoutError: The nodes were not found, or no joint state came after the call.
        """
        return self._observer.joints(self._observer.require_arm())

    def pose(self) -> Array:
        """Returns the tool's measured pose (4, 4) in the arm's base frame.

        Raises:
            TimeoutError: As for `joints`.
        """
        arm = self._observer.require_arm()
        return arm.fk(self._observer.joints(arm))

    def move_to(self, pose: ArrayLike, frame: str = "", **options: Any) -> Outcome:
        """Moves the tool to a pose, by default on a straight line in joint space.

        Args:
            pose: The tool's target, (4, 4), with its position in m.
            frame: The TF frame or link that the pose is given in. By default the arm's base.
            **options: For this move alone: `speed_scale`, `profile`, `detour` and `constraints`,
                as for `MoveJ`.

        Returns:
            The final outcome of the move.
        """
        if options:
            return self.run([MoveJ(as_pose(pose), **options)], frame)
        message = PoseStamped(pose=to_pose(as_pose(pose)))
        message.header.frame_id = frame
        return self._requester.send_stamped(self._pose, message, "ik_status")

    def move_joints(
        self, positions: Mapping[str, float] | ArrayLike | str, **options: Any
    ) -> Outcome:
        """Moves the joints to the given values.

        Args:
            positions: Values in rad or m, by joint name or as (dof,) in chain order, or the name
                of a state in the nodes' SRDF.
            **options: As for `move_to`.

        Returns:
            The final outcome of the move.
        """
        if isinstance(positions, str):
            return self.run([MoveJ(positions, **options)])
        names = list(positions) if isinstance(positions, Mapping) else []
        values = list(positions.values()) if isinstance(positions, Mapping) else positions
        numbers = as_array(values, "positions", (None,)).tolist()
        if options:
            return self._programs.start([MoveJ(numbers, **options)], joint_names=names).result()
        return self._requester.send_stamped(self._joints, JointState(name=names, position=numbers))

    def move_along(self, poses: ArrayLike, frame: str = "", **options: Any) -> Outcome:
        """Moves the tool from where it is through poses, by default on straight lines.

        Args:
            poses: The tool's waypoints, (n, 4, 4), with their positions in m.
            frame: The TF frame or link that the poses are given in. By default the arm's base.
            **options: For this move alone: `speed`, `blend`, `speed_scale` and `profile`, as for
                `MoveL`. With any of them, the lines are always straight.

        Returns:
            The final outcome of the move.
        """
        if options:
            return self.run([MoveL(pose, **options) for pose in as_poses(poses)], frame)
        message = Path(poses=[PoseStamped(pose=to_pose(pose)) for pose in as_poses(poses)])
        message.header.frame_id = frame
        return self._requester.send_stamped(self._path, message)

    def add(
        self,
        name: str,
        shape: Shape,
        pose: ArrayLike | None = None,
        frame: str = "",
        **options: Any,
    ) -> Outcome:
        """Adds an object to the nodes' scene, or replaces the one of that name.

        Args:
            name: A name that no link has.
            shape: The object's shape.
            pose: Its pose (4, 4).
            frame: The TF frame or link that the pose is given in. The object does not follow it.
            **options: `link`, `touch` and `payload`, as for `Add`.

        Returns:
            Success once every later move is checked against the object, or the reason why not.
        """
        return self.run([Add(name, shape, pose, **options)], frame)

    def remove(self, name: str) -> Outcome:
        """Removes an object from the nodes' scene.

        Args:
            name: The object's name.

        Returns:
            Success once it is gone, or the reason why not.
        """
        return self.run([Remove(name)])

    def attach(self, name: str, link: str | None = None, **options: Any) -> Outcome:
        """Lets a link hold an object of the scene where it is. The fingers do not move.

        Args:
            name: The object's name.
            link: The link that holds it. By default it is the arm's tip.
            **options: `touch` and `payload`, as for `Attach`.

        Returns:
            Success once the scene has it so, or the reason why not. The arm must be at rest.
        """
        return self.run([Attach(name, link, **options)])

    def detach(self, name: str) -> Outcome:
        """Leaves a held object where it is, as an obstacle. The fingers do not move.

        Args:
            name: The object's name.

        Returns:
            Success once the scene has it so, or the reason why not. The arm must be at rest.
        """
        return self.run([Detach(name)])

    def pick(self, name: str, grasps: Grasp | Sequence[Grasp] = (), **options: Any) -> Outcome:
        """Picks an object up with the first grasp whose approach, grip and lift all work.

        Args:
            name: The name of an object in the scene.
            grasps: The grasps to choose from. By default the tool comes from above.
            **options: As for `Pick`, such as `lift` and `speed`.

        Returns:
            The final outcome. A refusal says for each grasp which stage fails. If the fingers
            close on nothing, the code is `empty_grasp` and nothing is attached.
        """
        return self.run([Pick(name, grasps, **options)])

    def place(self, name: str, pose: ArrayLike, frame: str = "", **options: Any) -> Outcome:
        """Sets a held object down, lets go of it and backs away.

        Args:
            name: The object's name.
            pose: The object's new pose (4, 4), or poses (n, 4, 4) of which any will do.
            frame: The TF frame or link that the pose is given in. By default the arm's base.
            **options: As for `Place`, such as `upright` and `lift`.

        Returns:
            The final outcome.
        """
        return self.run([Place(name, pose, **options)], frame)

    def run(self, program: Steps, frame: str = "") -> Outcome:
        """Runs a program. The nodes check all of it before anything moves.

        Args:
            program: A list of steps, a `Program`, or the path of a program file.
            frame: The TF frame or link that the steps' poses are given in. A file names its own.

        Returns:
            The final outcome. Its detail `step` says at which step the program ended, from 1.
        """
        return self.start(program, frame).result()

    def start(self, program: Steps, frame: str = "") -> Job:
        """Sends a program, or a single move as a list of one step, and does not wait for its end.

        Args:
            program: As for `run`.
            frame: As for `run`.

        Returns:
            The job, with `done`, `step`, `wait`, `progress` and `cancel`.
        """
        return self._programs.start(program, frame)

    def plan(self, program: Steps, frame: str = "") -> Outcome:
        """Has the nodes plan a program from where the arm is. Nothing moves, and the scene stays.

        Args:
            program: As for `run`.
            frame: As for `run`.

        Returns:
            The refusal that `run` would give, or success with the details `duration`, in s, and
            `end`, the last joint values as a JSON list. `planned_path` shows the tool's path.
        """
        return self._programs.start(program, frame, plan_only=True).result()

    def jog(self, twist: ArrayLike, frame: str = "") -> Outcome:
        """Sends the servo one twist, and does not wait. Repeat it at 20 Hz or more to keep moving.

        Args:
            twist: (ω, v) of shape (6,), in rad/s and m/s. The tool turns about its own origin.
            frame: The TF frame or link whose axes it is given in. By default the arm's base.

        Returns:
            The servo's latest status, which is about an earlier command. Its code is `no_answer`
            until nodes with `servo:=true` have been found.
        """
        checked = as_array(twist, "twist", (6,))
        self._node.require_open()
        return self._servo.send_twist(checked, frame)

    def grip(self, position: float, max_effort: float = 0.0) -> Outcome:
        """Moves the gripper's joint.

        Args:
            position: The joint's target, in m or rad.
            max_effort: The most that the joint may exert, in N or N·m. 0 means the parameter
                `gripper_effort` of trajectory_node: by default a fifth of the joint's limit.

        Returns:
            The outcome. Fingers that stop on an object succeed, with the code `stalled`.
        """
        position, effort = as_number(position, "position"), as_number(max_effort, "max_effort", 0.0)
        if not self._node.wait(self._gripper.is_ready, self._timeout):
            return self._requester.no_answer("the gripper's action server")
        outcome = self._gripper.grip(position, effort or self._configured_effort(), self._timeout)
        return outcome or self._requester.no_answer("the gripper")

    def stop(self) -> Outcome:
        """Brakes the arm, and waits for it to come to rest. Moves are refused until `resume`.

        Returns:
            Success only once joint states from after the call show the arm at rest. Otherwise the
            code is `not_stopped` or `no_answer`, and the arm may still be moving.
        """
        outcome = self._call(self._stop, Status.STOP, Status.NOT_STOPPED)
        return self._observer.wait_for_rest() if outcome.success else outcome

    def resume(self) -> Outcome:
        """Lets the arm take moves again after `stop` or a fault.

        Returns:
            Success if the nodes take moves again.
        """
        return self._call(self._resume, Status.RESUME, Status.LATCHED)

    def close(self) -> None:
        """Ends the client, as leaving a `with` block does. A running move or program goes on."""
        atexit.unregister(self.close)
        self._node.close()

    def __enter__(self) -> "ArmClient":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _configured_effort(self) -> float:
        settings = self._observer.settings()
        if settings.get("gripper_effort"):
            return float(settings["gripper_effort"])  # it may have been set as an integer
        arm = self._observer.arm(settings)
        return gentle_effort(arm, settings["gripper_joint"]) if arm else 0.0

    def _call(self, service: Any, done: Status, failed: Status) -> Outcome:
        node, request = self._node, Trigger.Request()
        ready = node.wait(service.service_is_ready, self._timeout)
        response = node.call(lambda: service.call_async(request), self._timeout) if ready else None
        if response is None:
            return self._requester.no_answer(f"the service {service.srv_name}")
        if not response.success:
            return Outcome(State.FAILED, failed, response.message)
        return Outcome(State.SUCCEEDED, done, response.message)
