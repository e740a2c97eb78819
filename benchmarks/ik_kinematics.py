"""Why IK has forward kinematics of its own: the cost of one pose and Jacobian, in compiled code."""

import warnings

import numpy as np
from support.arms import BUNDLED, load, random_configurations

from benchmarks.harness import duration, interleaved, print_table
from robotic_arm_ik.base.jit import kernel
from robotic_arm_ik.base.vectors import add, cross, store
from robotic_arm_ik.base.vectors import load as load_vector
from robotic_arm_ik.ik.common.chain_kinematics import tool_and_twists
from robotic_arm_ik.ik.common.joint_values import copy_joints
from robotic_arm_ik.ik.common.problem import POSE, SCRATCH
from robotic_arm_ik.ik.problem_setup import build_problem
from robotic_arm_ik.model.forward_kinematics import forward_kinematics, link_frame, point_jacobian

COUNT = 20_000


@kernel
def by_tree(joints, tool, qs, frames, columns):
    for i in range(len(qs)):
        forward_kinematics(joints, qs[i], frames)
        point_jacobian(joints, frames, len(joints) - 1, link_frame(tool, frames)[1], columns)


@kernel
def by_chain(problems, works, qs):
    problem, work = problems[0], works[0]
    for i in range(len(qs)):
        copy_joints(problem, qs[i], work.q)
        origin = tool_and_twists(problem, work)[1]
        for joint in range(problem.dof):
            column = work.columns[joint]
            store(column, 3, add(load_vector(column, 3), cross(load_vector(column, 0), origin)))


def row(name):
    arm = load(name)
    qs, (joints, (tool,)) = random_configurations(arm, COUNT), arm.tool_kinematics
    problem = build_problem(arm, POSE, 1e-6, 1e-6, False)
    frames, columns = np.empty((len(joints), 12)), np.empty((arm.dof, 6))
    calls = {
        "tree": lambda _: by_tree(joints, tool, qs, frames, columns),
        "chain": lambda _: by_chain(problem, SCRATCH.work, qs),
    }
    tree, chain = (times.min() / COUNT for times in interleaved(calls, range(20))[0].values())
    assert np.allclose(columns, SCRATCH.work["columns"][0, : arm.dof])
    return [name, duration(tree), duration(chain), f"{tree / chain:.2f}×"]


def main():
    warnings.simplefilter("ignore")
    header = ["arm", "the model's FK", "IK's own", "gain"]
    print_table("One pose and Jacobian inside a kernel", header, [row(name) for name in BUNDLED])


if __name__ == "__main__":
    main()
