"""Other IK solvers, each at its best settings, on the same chain as ours.

A peer is given a bare URDF of the chain alone, so that none stumbles on meshes, side branches or
tilted axes. It is left out where it is not installed or cannot model the arm.
"""

import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from itertools import accumulate
from pathlib import Path

import numpy as np
from support.arms import joint_range

from robotic_arm_ik import lie
from robotic_arm_ik.model.forward_kinematics import SLIDES

SSIK_PREBUILT = {"fanuc_crx10ial": "fanuc.crx10ial_ik", "kinova_jaco2": "kinova.jaco2_ik"}


@dataclass
class Peer:
    solve: Callable  # the timed call
    prepare: Callable = lambda pose: pose  # untimed: a pose in the form that `solve` takes
    read: Callable = lambda answer: answer  # untimed: q, or None


def numerical_peers(arm, seed):
    makers = {"ik_LM": _toolbox, "OptIK": _optik, "TRAC-IK": _trac_ik}
    return _those_that_work(makers, arm, seed)


def analytic_peers(arm):
    return _those_that_work({"EAIK": _eaik, "IK-Geo": _ik_geo}, arm)


def ssik_prebuilt(name):
    """With its own copy of the arm, so its poses come from its own FK."""
    with suppress(ImportError, KeyError):
        module = import_module(f"ssik.prebuilt.{SSIK_PREBUILT[name]}")
        return Peer(lambda pose: module.solve(pose, enumerate_windings=False), prepare=module.fk)
    return None


def _those_that_work(makers, arm, *arguments):
    peers = {}
    if len(arm.chain) - 1 == arm.dof:  # none of them folds mimic joints
        for name, make in makers.items():
            with suppress(ImportError):
                peers[name] = make(arm, *arguments)
    return {name: peer for name, peer in peers.items() if peer}


def _toolbox(arm, seed):
    from roboticstoolbox import ET, ETS

    steps = []
    for row, link, limits in zip(arm.chain, _links(arm), zip(*joint_range(arm))):
        steps += [ET.SE3(link), (ET.tz if row[SLIDES] else ET.Rz)(qlim=np.array(limits))]
    chain = ETS([*steps, ET.SE3(_links(arm)[-1])])
    return Peer(lambda pose: chain.ik_LM(pose, q0=seed, tol=4e-11, k=0.1), read=lambda a: a.q)


def _optik(arm, seed):
    from optik import Robot, SolverConfig

    if arm.chain[:, SLIDES].any():
        return None  # it would abort the process
    robot = _from_file(arm, lambda path: Robot.from_urdf_file(path, "base", "tip"))
    robot.set_parallelism(1)
    config, start = SolverConfig(solution_mode="speed", max_time=0.005, tol_f=1e-11), seed.tolist()
    return Peer(lambda pose: robot.ik(config, pose, start), np.ndarray.tolist, lambda a: a and a[0])


def _trac_ik(arm, seed):
    from trac_ik import TracIK

    solver = _from_file(arm, lambda path: TracIK("base", "tip", path, epsilon=5e-6))
    return Peer(lambda parts: solver.ik(*parts, seed), lambda pose: (pose[:3, 3], pose[:3, :3]))


def _eaik(arm):
    from eaik.IK_HP import HPRobot

    if arm.dof not in (5, 6) or arm.chain[:, SLIDES].any():
        return None
    axes, offsets, untool = _axes_and_offsets(arm)
    robot = HPRobot(axes, offsets)
    if not robot.hasKnownDecomposition():
        return None

    def solve(pose):
        answer = robot.IK(pose)
        return answer.Q, answer.is_LS

    return Peer(solve, lambda pose: np.asfortranarray(pose @ untool), lambda answer: answer[0])


def _ik_geo(arm):
    """It cannot choose a family, so it takes part only on the Universal Robots layout."""
    from ik_geo import Robot

    axes, offsets, untool = _axes_and_offsets(arm)
    if arm.dof != 6 or np.abs(np.cross(axes[1], axes[2:4])).max() > 1e-8:
        return None
    along = np.linalg.lstsq(np.column_stack([axes[4], axes[5]]), offsets[5], rcond=None)[0]
    offsets[4:] += [along[0] * axes[4], -offsets[5], along[1] * axes[5]]
    robot = Robot.three_parallel_two_intersecting(axes.tolist(), offsets.tolist())
    return Peer(
        lambda parts: robot.get_ik(*parts),
        lambda pose: ((pose @ untool)[:3, :3].T.tolist(), pose[:3, 3].tolist()),
        lambda answer: np.array([q for q, _ in answer]),
    )


def _links(arm):
    return [np.vstack([row[:12].reshape(4, 3).T, [0, 0, 0, 1]]) for row in arm.chain]


def _axes_and_offsets(arm):
    """At zero, in the base's frame; and the pose that takes the tool's rotation at zero away."""
    frames = np.array(list(accumulate(_links(arm), np.matmul)))
    untool = np.eye(4)
    untool[:3, :3] = frames[-1, :3, :3].T
    return frames[:-1, :3, 2].copy(), np.diff(frames[:, :3, 3], axis=0, prepend=0), untool


def _from_file(arm, load):
    names = ["base", *(f"link_{i}" for i in range(arm.dof)), "tip"]
    kinds = ["prismatic" if slides else "revolute" for slides in arm.chain[:-1, SLIDES]]
    limits = [
        f'<axis xyz="0 0 1"/><limit lower="{lower}" upper="{upper}" effort="1" velocity="1"/>'
        for lower, upper in zip(*joint_range(arm))
    ]
    text = "".join(f'<link name="{name}"/>' for name in names)
    for i, (link, kind, limit) in enumerate(zip(_links(arm), [*kinds, "fixed"], [*limits, ""])):
        xyz, rpy = (" ".join(map(str, numbers)) for numbers in (link[:3, 3], lie.rpy(link)))
        text += (
            f'<joint name="joint_{i}" type="{kind}"><parent link="{names[i]}"/>'
            f'<child link="{names[i + 1]}"/><origin xyz="{xyz}" rpy="{rpy}"/>{limit}</joint>'
        )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "chain.urdf")
        path.write_text(f'<robot name="chain">{text}</robot>')
        return load(str(path))
