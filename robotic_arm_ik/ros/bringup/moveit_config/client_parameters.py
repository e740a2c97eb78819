"""The parameters that MoveIt's clients expect: on the node `move_group`, and on RViz's own."""

from typing import Any

from robotic_arm_ik.base.yaml_files import Value
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.groups import group_chains, hand_joints
from robotic_arm_ik.model.parsers.srdf import Srdf
from robotic_arm_ik.ros.bringup.moveit_config.package import ConfigPackage
from robotic_arm_ik.ros.bringup.moveit_config.yaml_sections import entries, flattened, read_section
from robotic_arm_ik.ros.runtime.parameters import Settings

_PLANNING, _KINEMATICS = "robot_description_planning", "robot_description_kinematics"
_KDL = "kdl_kinematics_plugin/KDLKinematicsPlugin"


def client_parameters(arm: Arm, srdf: Srdf | None, settings: Settings) -> dict[str, Any]:
    """A client loads a kinematics plugin of its own, without which RViz shows no drag handle."""
    hands = hand_joints(arm, srdf)
    solvers = {
        f"{_KINEMATICS}.{name}.kinematics_solver": _KDL
        for name, chain in group_chains(arm, srdf).items()
        if chain and not (srdf and name in srdf.groups and hands & {*srdf.groups[name].joints})
    }
    own = _package_file(settings, "kinematics.yaml", _KINEMATICS)
    limits = read_section(settings.joint_limits, _PLANNING) if settings.joint_limits else {}
    return {
        **(flattened(own, f"{_KINEMATICS}.") or solvers),
        **flattened(limits, f"{_PLANNING}."),
        "default_planning_pipeline": "ompl",
    }


def ompl_planners(settings: Settings) -> dict[str, dict[str, str]]:
    """The planners that the package's ompl_planning.yaml names, each with its settings."""
    configs = _package_file(settings, "ompl_planning.yaml", "ompl").get("planner_configs")
    return {
        name: {key: str(value) for key, value in flattened(entries(config)).items()}
        for name, config in entries(configs).items()
    }


def _package_file(settings: Settings, name: str, wrapper: str) -> dict[str, Value]:
    path = ConfigPackage(settings.moveit_config).find(name) if settings.moveit_config else None
    return read_section(path, wrapper) if path else {}
