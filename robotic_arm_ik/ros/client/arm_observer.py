"""What a client knows of the arm: the nodes' settings, their chain, and the measured joints."""

import math
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np
from sensor_msgs.msg import JointState

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.parsers.urdf import parse_robot
from robotic_arm_ik.planning.outcome import Outcome, State
from robotic_arm_ik.ros.client.client_node import ClientNode
from robotic_arm_ik.ros.client.rest_detector import RestDetector
from robotic_arm_ik.ros.conversions.messages import seconds
from robotic_arm_ik.ros.runtime.description import arm_from_settings
from robotic_arm_ik.ros.runtime.node import DISCOVERY_TIME, SENSOR
from robotic_arm_ik.ros.runtime.parameters import Settings

_FIRST_STATE_TIMEOUT = DISCOVERY_TIME + 1.0  # s that a driver may take to be found
_LONGEST_BRAKING = 15.0  # s
_SETTINGS = (
    *("robot_description", "base_link", "tip_link", "tool"),
    *("gripper_joint", "gripper_effort", "max_joint_state_age", "open_loop"),
)


class ArmObserver:
    """Asks the nodes anew at each call, since they may have restarted with another arm."""

    def __init__(self, node: ClientNode, timeout: float) -> None:
        self._node, self._timeout = node, timeout
        self._rest = RestDetector()
        self._measured: dict[str, tuple[float, float]] = {}  # by joint: its position, and when
        node.create_subscription(JointState, "joint_states", self._on_joint_state, SENSOR)

    def await_driver(self) -> None:
        """If none shows up, the node's refusal will say what is missing."""
        clock = self._node.get_clock()
        self._node.wait(lambda: self._measured and clock.now().nanoseconds, _FIRST_STATE_TIMEOUT)

    def settings(self) -> dict[str, Any]:
        """Some of trajectory_node's parameters, or none if it does not answer."""
        timeout = min(self._timeout, DISCOVERY_TIME)
        return self._node.read_parameters("trajectory_node", _SETTINGS, timeout)

    def arm(self, settings: Mapping[str, Any]) -> Arm | None:
        """The chain that the nodes move, if they and their description can be found."""
        node = self._node
        own_text = settings.get("robot_description")
        if settings and node.wait(lambda: own_text or node.description, DISCOVERY_TIME):
            ends, tool = (settings["base_link"], settings["tip_link"]), settings["tool"] or ()
            with suppress(InputError):
                return _chain(own_text or node.description, *ends, tuple(tool))
        return None

    def require_arm(self) -> Arm:
        deadline = time.monotonic() + self._timeout
        while (arm := self.arm(self.settings())) is None:
            if time.monotonic() > deadline:
                raise TimeoutError(
                    f"trajectory_node and its robot description were not found in "
                    f"{self._timeout:g} s; are the nodes running, in this namespace and "
                    "ROS_DOMAIN_ID?"
                )
        return arm

    def joints(self, arm: Arm) -> Array:
        """From joint states that arrive after the call."""
        began, measured = time.monotonic(), self._measured

        def missing() -> list[str]:
            return [n for n in arm.joint_names if n not in measured or measured[n][1] < began]

        if not self._node.wait(lambda: not missing(), self._timeout):
            raise TimeoutError(
                f"no joint state for {', '.join(missing())} in {self._timeout:g} s; is the driver "
                "publishing joint_states?"
            )
        return np.array([measured[name][0] for name in arm.joint_names])

    def wait_for_rest(self) -> Outcome:
        self._rest = rest = RestDetector()  # earlier states do not count
        began, settings = time.monotonic(), self.settings()
        arm, max_age = self.arm(settings), settings.get("max_joint_state_age", 0.5)
        while True:
            now, names = time.monotonic(), arm.joint_names if arm else rest.joint_names
            unreported = rest.unreported(names or ["the arm"], now, max_age)
            if not (problems := unreported or rest.moving(names)):
                break
            if now - began > (_FIRST_STATE_TIMEOUT if unreported else _LONGEST_BRAKING):
                cause = "there is no fresh joint state for" if unreported else "it still moves"
                words = f"the arm was told to stop, but {cause} {', '.join(problems)}"
                return Outcome(State.FAILED, Status.NOT_STOPPED, words)
            self._node.wait(lambda: False, 0.01)
        seen = "the command stands still (open loop)" if settings.get("open_loop") else "at rest"
        return Outcome(State.SUCCEEDED, Status.STOPPED, f"{seen}; call resume to move again")

    def _on_joint_state(self, state: JointState) -> None:
        now = time.monotonic()
        self._rest.update(state.name, state.position, seconds(state.header.stamp), now)
        pairs = zip(state.name, state.position)
        self._measured.update((name, (q, now)) for name, q in pairs if math.isfinite(q))


@lru_cache(maxsize=4)
def _chain(description: str, base: str, tip: str, tool: tuple[float, ...]) -> Arm:
    """Without the limits, whose file may be on another machine."""
    settings = Settings(base_link=base, tip_link=tip, tool=tool, joint_limits="", soft_limits=False)
    return arm_from_settings(parse_robot(description), settings)
