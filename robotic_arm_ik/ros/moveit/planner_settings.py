"""The services from which RViz's panel fills its lists of planners and of their settings."""

from collections.abc import Mapping
from typing import Any

from moveit_msgs.msg import PlannerInterfaceDescription

from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.planning.detours import MAX_SEED
from robotic_arm_ik.ros.bringup.moveit_config.client_parameters import ompl_planners
from robotic_arm_ik.ros.moveit.planners import DEFAULT_PIPELINE, PIPELINES, SEARCH
from robotic_arm_ik.ros.runtime.node import ArmNode

MAX_SETTINGS = 10_000  # of all planners together


class PlannerSettings:
    """Keeps settings by planner and group, as MoveIt does. Only `seed` changes what we do."""

    def __init__(self, node: ArmNode) -> None:
        self._node = node
        self.ompl = ompl_planners(node.settings)  # the user's own, by planner_id
        self._given: dict[tuple[str, str], dict[str, str]] = {}  # by planner_id and group

    def seed(self, planner_id: str, group: str) -> int:
        planner_id = planner_id or next(iter(PIPELINES[DEFAULT_PIPELINE].methods))
        return _as_seed(self._settings(planner_id, group))

    def query_planner_interface(self, _: Any, response: Any) -> Any:
        for name, (description, methods) in PIPELINES.items():
            ids = {**methods, **self.ompl} if name == DEFAULT_PIPELINE else methods
            response.planner_interfaces.append(
                PlannerInterfaceDescription(name=description, pipeline_id=name, planner_ids=[*ids])
            )
        return response

    def get_planner_params(self, request: Any, response: Any) -> Any:
        name, settings = (
            request.planner_config,
            self._settings(request.planner_config, request.group),
        )
        if name in self.ompl or PIPELINES[DEFAULT_PIPELINE].methods.get(name) is SEARCH:
            settings.setdefault("seed", "0")
        response.params.keys = sorted(settings)
        response.params.values = [settings[key] for key in response.params.keys]
        return response

    def set_planner_params(self, request: Any, response: Any) -> Any:
        """The answer is empty, so only the log can tell of a refusal."""
        keys, values, owner = (
            request.params.keys,
            request.params.values,
            (request.planner_config, request.group),
        )
        settings = {
            **({} if request.replace else self._given.get(owner, {})),
            **dict(zip(keys, values)),
        }
        given = {**self._given, owner: settings}
        try:
            if len(keys) != len(values):
                raise InputError(f"there are {len(keys)} keys for {len(values)} values")
            if len(given) + sum(map(len, given.values())) > MAX_SETTINGS:
                raise InputError(f"the limit is {MAX_SETTINGS} settings")
            _as_seed(settings)
            self._given = given
        except InputError as error:
            self._node.get_logger().error(f"set_planner_params changes nothing: {error}")
        return response

    def _settings(self, planner_id: str, group: str) -> dict[str, str]:
        for_all, for_group = (self._given.get((planner_id, name), {}) for name in ("", group))
        return {**self.ompl.get(planner_id, {}), **for_all, **for_group}


def _as_seed(settings: Mapping[str, str]) -> int:
    text = settings.get("seed", "0")
    if not (text.isdecimal() and len(text) <= 10 and int(text) <= MAX_SEED):
        raise InputError(f"seed must be a whole number from 0 to {MAX_SEED}, not {text!r:.60}")
    return int(text)
