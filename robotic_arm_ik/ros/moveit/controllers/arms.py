"""Arms move through an executor, which watches them and brakes them."""

import math
import threading

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.execution.executor import TrajectoryExecutor
from robotic_arm_ik.execution.giving_way import giving_way
from robotic_arm_ik.execution.request import Request
from robotic_arm_ik.execution.submission import submit
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.planning.joint_path import JointPath
from robotic_arm_ik.planning.outcome import Outcome, RefusalError, State
from robotic_arm_ik.planning.plan import Plan
from robotic_arm_ik.planning.planner import Planner
from robotic_arm_ik.ros.bringup.moveit_config.controllers import Controller
from robotic_arm_ik.ros.moveit.bridge_context import BridgeContext
from robotic_arm_ik.ros.moveit.controllers.mover import Mover
from robotic_arm_ik.ros.outputs.trajectories.action import Output
from robotic_arm_ik.ros.runtime.calls import wait_until
from robotic_arm_ik.ros.runtime.process import Worker
from robotic_arm_ik.trajectory.trajectory import Trajectory

_TICK = 0.02  # s


class OwnArm(Mover):
    """The configured chain, which trajectory_node's executor moves."""

    @property
    def arm(self) -> Arm:
        return self._bridge.cell.arm

    def plan_from_rest(self, path: JointPath, planner: Planner, start: Array | Trajectory) -> Plan:
        if isinstance(start, Trajectory):
            raise RefusalError(Status.ARM_MOVING, "the arm is moving; wait, or cancel that move")
        return self._plan(planner, path, start)

    def run(self, path: JointPath, cancel: threading.Event) -> Outcome:
        return self._follow(self._bridge.executor, path, cancel)

    def _planner(self, scene: Scene | None) -> Planner:
        ours = self._bridge.executor.planner
        return Planner(self.arm, scene, limits=ours.limits, profile=ours.profile)

    def _follow(
        self, executor: TrajectoryExecutor, path: JointPath, cancel: threading.Event
    ) -> Outcome:
        def plan(planner: Planner, start: Array | Trajectory) -> Plan:
            checked = self.plan_from_rest(path, planner, start)
            request.cancelled = cancel.is_set()  # the check may have taken a while
            return checked

        request = Request(plan, stop_epoch=executor.stop_epoch)

        def has_ended() -> bool:
            return request.outcome is not None and request.outcome.state is not State.ACCEPTED

        request.cancelled = cancel.is_set()
        submit(executor, request)
        wait_until(lambda: has_ended() or cancel.is_set(), math.inf)
        if not has_ended():
            executor.cancel(request)
            wait_until(has_ended, math.inf)
        assert request.outcome is not None
        return request.outcome


class OtherArm(OwnArm):
    """A further chain. It has an executor of its own, and the configured chain waits for it.

    The two share one latch: `stop` brakes this one too, and a fault of this one latches both.
    """

    def __init__(self, bridge: BridgeContext, controller: Controller) -> None:
        super().__init__(bridge)
        self._controller, node = controller, bridge.node
        settings = bridge.cell.node.settings.replace(controller=controller.name)
        self._output = Output(node, node.default_callback_group, settings)
        self._watcher = Worker(node)
        self._executor: TrajectoryExecutor | None = None
        self._ticks = node.create_timer(_TICK, self._tick, clock=node.steady_clock)
        self._ticks.cancel()

    @property
    def arm(self) -> Arm:
        return self._bridge.groups.chain_of(self._controller.joints)

    def run(self, path: JointPath, cancel: threading.Event) -> Outcome:
        cell, own = self._bridge.cell, self._bridge.executor
        executor, name = self._configured_executor(), self._controller.name
        executor.scene_problem = own.scene_problem
        executor.resume()
        with giving_way(own, name, executor.stop):
            # The scene knows that chain's joints only from queries, which are now about this one.
            cell.scene.set_joints(dict(zip(cell.arm.joint_names, own.measured().tolist())))
            outcome = self._follow(executor, path, cancel)
            is_unsafe = executor.latch or executor.is_active  # active: it was not seen at rest
            if outcome.state is State.FAILED and is_unsafe and not own.latch:
                own.stop(f"{name}: {outcome.message}")
        return outcome

    def _planner(self, scene: Scene | None) -> Planner:
        return Mover._planner(self, scene)

    def _configured_executor(self) -> TrajectoryExecutor:
        bridge, cell, executor = self._bridge, self._bridge.cell, self._executor
        planner = self._planner(cell.checked_scene and cell.scene.for_arm(self.arm))
        tolerances = bridge.executor.tolerances
        if executor is not None and executor.joints is cell.joints:
            executor.configure(planner, tolerances)
            return executor
        executor = TrajectoryExecutor(planner, cell.joints, self._output, cell.node.now, tolerances)
        executor.on_active, executor.on_alert = self._wake, bridge.reporter.alert
        executor.warm_up()
        self._output.attach(executor)
        self._executor = executor
        return executor

    def _wake(self) -> None:
        if self._ticks.is_canceled():
            self._ticks.reset()
            self._bridge.node.executor.wake()

    def _tick(self) -> None:
        executor = self._executor
        assert executor is not None
        executor.tick()
        if executor.is_moving and executor.scene_changed:
            self._watcher.put(executor.watch_scene)
        if not executor.is_active:
            self._ticks.cancel()
            if executor.is_active:  # another thread has started a move just now
                self._ticks.reset()
