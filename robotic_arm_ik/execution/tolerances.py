"""The tolerances and time limits under which an arm may move."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ExecutionTolerances:
    """Tolerances are in radians, times in seconds. `docs/parameters.md` describes each."""

    start_tolerance: float = 0.01
    tracking_tolerance: float = 0.15
    arrival_tolerance: float = 0.01
    limit_tolerance: float = 0.02
    max_joint_state_age: float = 0.5
    stall_timeout: float = 5.0
    arrival_timeout: float = 2.0
    allow_unchecked_links: bool = False
    open_loop: bool = False
