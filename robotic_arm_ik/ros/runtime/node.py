"""What all our nodes share: checked parameters, a clock in seconds, and a way to end."""

import gc
import time
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from robotic_arm_ik.ros.runtime.parameters import NODES, Settings, check_spelling
from robotic_arm_ik.ros.runtime.rclpy_internals import parameter_overrides

# s from a process's start: one that Fast DDS misses then is announced again about 3.5 s later.
DISCOVERY_TIME = 4.0

RELIABLE = QoSProfile(depth=10)  # and volatile: a restart replays nothing
STATUS = QoSProfile(depth=100)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
SENSOR = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)


class ArmNode(Node):
    """Declares and checks the parameters of the node `name`, and keeps them in `settings`."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.fatal_error = ""  # set to end the process with this error
        self.ready, self._started_at = False, time.monotonic()
        self.threads: list[Any] = []  # the spinners of further threads, which end with the node
        # For timers that must run on when a simulated clock jumps or pauses.
        self.steady_clock = Clock(clock_type=ClockType.STEADY_TIME)
        self._declared = {parameter.name: parameter for parameter in NODES[name]}
        self.settings = self._declare(parameter_overrides(self, self._declared))
        self.add_on_set_parameters_callback(self._on_set)

    def now(self) -> float:
        """The time on the node's clock, in s."""
        return read_clock(self.get_clock())

    @property
    def knows_the_graph(self) -> bool:
        """Whether it has had the time to discover all nodes that were there before it."""
        waited = time.monotonic() - self._started_at
        return waited > DISCOVERY_TIME or not self.settings.wait_for_discovery

    def announce_ready(self, what: str) -> None:
        if not self.ready:
            gc.freeze()  # or a full collection would go through all that was imported, in mid-move
        self.ready = True
        self.get_logger().info(f"ready: {what}")

    def apply(self, settings: Settings) -> None:
        """Takes changed settings, or raises to refuse them."""

    def wind_down(self) -> None:
        """Called while the node still spins, before the process ends."""

    def _declare(self, given: dict[str, Any]) -> Settings:
        settings = {}
        set_up = given.get("controller", ""), given.get("output", ""), given.get("moveit", "false")
        for name, parameter in self._declared.items():
            value = given.get(name)
            value = parameter.default_for(*set_up) if value is None else value
            settings[name] = parameter.checked(value)
            descriptor = ParameterDescriptor(
                description=parameter.description,
                additional_constraints=parameter.constraint,
                read_only=not parameter.live,
                dynamic_typing=True,  # so that 1 will do for 1.0
            )
            self.declare_parameter(name, settings[name], descriptor, ignore_override=True)
        for name in given:
            check_spelling(name)
        return Settings(**settings)

    def _on_set(self, changes: list[Any]) -> SetParametersResult:
        ours = [change for change in changes if change.name in self._declared]
        try:
            values = {c.name: self._declared[c.name].checked(c.value) for c in ours}
            settings = self.settings.replace(**values)
            if self.ready:
                self.apply(settings)
        except ValueError as error:
            return SetParametersResult(successful=False, reason=str(error))
        self.settings = settings
        return SetParametersResult(successful=True)


def read_clock(clock: Any) -> float:
    """A node's clock in s. Unless it is simulated, this saves making rclpy's time objects."""
    return float(clock.now().nanoseconds) * 1e-9 if clock.ros_time_is_active else time.time()


def controller_topic(settings: Settings, name: str) -> str:
    """The name of one of the controller's topics or actions."""
    controller = settings.controller.rstrip("/")
    return f"{controller}/{name}" if controller else name
