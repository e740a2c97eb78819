"""The planning groups of a robot, each a chain with a solver for any frame at its end."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from robotic_arm_ik.base.errors import unknown_name
from robotic_arm_ik.ik.solver import IKSolver
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.parsers.srdf import Srdf
from robotic_arm_ik.planning.groups.posture import Tip
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.planning.planner import default_goal

DEFAULT_GROUP = "arm"

_SOLVERS_KEPT = 64


@dataclass(frozen=True)
class SolverOptions:
    method: str = "auto"
    goal: str = ""  # by default as the chain's joints allow
    position_tolerance: float = 1e-6
    rotation_tolerance: float = 1e-6
    max_orientation_error: float = np.radians(15)  # of a `position_first` answer


class PlanningGroup:
    """`arm` ends at the group's last link, with no tool."""

    def __init__(self, name: str, arm: Arm, options: SolverOptions) -> None:
        self.name, self.arm, self.options = name, arm, options
        self.joint_names, self.tip = arm.joint_names, Tip(arm.tip)
        self._goal = options.goal or default_goal(arm)
        self._solver = lru_cache(_SOLVERS_KEPT)(self._make_solver)

    def solver(self, tip: Tip, goal: str = "") -> IKSolver:
        offset = b"" if tip.offset is None else tip.offset.tobytes()
        return self._solver(tip.link, offset, goal or self._goal)

    def _make_solver(self, link: str, offset: bytes, goal: str) -> IKSolver:
        tool = np.frombuffer(offset).reshape(4, 4) if offset else None
        try:
            arm = Arm(self.arm.robot, self.arm.base, link, tool)
        except ValueError:
            arm = None
        if arm is None or arm.joint_names != self.joint_names:
            raise RefusalError(
                "invalid_link",
                f"{link!r} is not fixed to {self.arm.tip!r}, the end of group {self.name!r}",
            )
        options = self.options if goal == self._goal else replace(self.options, method="auto")
        return IKSolver(
            arm, options.method, goal, options.position_tolerance, options.rotation_tolerance
        )


class PlanningGroups:
    """The SRDF's groups or, if there are none, the configured chain as the group `arm`."""

    def __init__(self, arm: Arm, srdf: Srdf | None, options: SolverOptions) -> None:
        self._arm, self._options = arm, options
        self._groups: dict[str, PlanningGroup] = {}
        described = srdf.groups if srdf else {}
        self._chains = {name: group.chain for name, group in described.items()} or {
            DEFAULT_GROUP: (arm.base, arm.tip)
        }
        self.names = list(self._chains)
        # The groups that have just the configured chain's joints.
        self.own = [
            name
            for name, chain in self._chains.items()
            if chain and (not described or set(described[name].joints) == set(arm.joint_names))
        ]

    def is_chain(self, name: str) -> bool:
        return self._chain(name) is not None

    def _chain(self, name: str) -> tuple[str, str] | None:
        if name not in self._chains:
            raise RefusalError("invalid_group", unknown_name("group", name, self._chains))
        return self._chains[name]

    def __getitem__(self, name: str) -> PlanningGroup:
        if name not in self._groups:
            chain = self._chain(name)
            if chain is None:
                raise RefusalError("invalid_group", f"group {name!r} is not one serial chain")
            base = self._arm.base if name in self.own else chain[0]
            self._groups[name] = PlanningGroup(
                name, Arm(self._arm.robot, base, chain[1]), self._options
            )
        return self._groups[name]
