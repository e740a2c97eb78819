"""The answers of `ik`, as plain data in the user's units."""

from argparse import Namespace
from typing import Any

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.cli.helpers.options import chosen_goal
from robotic_arm_ik.cli.helpers.output import format_table
from robotic_arm_ik.formats.text import as_csv, format_number
from robotic_arm_ik.formats.units import Units
from robotic_arm_ik.ik import IKResult, IKSolver
from robotic_arm_ik.model.arm import Arm

Answer = dict[str, Any]

_ERRORS = ("position_error", "rotation_error")


class IKReport:
    def __init__(self, args: Namespace, arm: Arm, oriented: bool) -> None:
        self.units = Units(arm, args.degrees)
        self._seed = self.units.parse_joint_values(args.seed, "--seed") if args.seed else None
        self._all, self._branch = args.all, args.branch
        tolerances = args.position_tolerance, args.rotation_tolerance
        self._solver = IKSolver(arm, args.method, chosen_goal(args, oriented), *tolerances)
        self.common_fields: Answer = {"joint_names": arm.joint_names, "angles": self.units.angle}
        if args.all:
            self.common_fields["exhaustive"] = self._solver.exhaustive

    def answers(self, poses: Array) -> list[Answer]:
        solver = self._solver
        if self._branch:
            results = [solver.solve(pose, self._seed, branch=self._branch) for pose in poses]
        else:
            results = list(solver.solve_batch(poses, self._seed))
        return [self._answer(pose, result) for pose, result in zip(poses, results)]

    def solutions(self, answer: Answer) -> list[Answer]:
        return answer["solutions"] if self._all else [answer] * answer["success"]

    def summary(self, answer: Answer) -> str:
        solver, message = self._solver, answer["message"]
        if not answer["success"]:
            short = solver.goal == "pose" and solver.arm.dof < 6
            hint = "; with under 6 joints, try --goal position_first"
            return message + hint if short else message
        if self._all:
            extent = "there are no others" if solver.exhaustive else "there may be others"
            return f"{len(answer['solutions'])} found within the limits; {extent}"
        if solver.goal == "position":
            return f"{message}, for the position only"
        return message

    def as_table(self, answer: Answer) -> str:
        found = self.solutions(answer)
        rows = [[*map(format_number, each["q"]), " ".join(each["branch"])] for each in found]
        return format_table([[*self.units.joint_headings, "branch" if rows[0][-1] else ""], *rows])

    def as_csv(self, answers: list[Answer]) -> str:
        """One row for each solution. With every branch, `row` says which pose it belongs to."""
        labels = ["row"] * self._all + ["name"] * ("name" in answers[0])
        unsolved = {"q": [""] * len(self.units.joint_names), "branch": ()}
        errors = ("position_error", self.units.heading("rotation_error", self.units.angle))
        rows = []
        for number, answer in enumerate(answers, 1):
            label = [answer.get(key, number) for key in labels]
            status = [answer["status"], *(answer[key] for key in _ERRORS)]
            for solution in self.solutions(answer) or [unsolved]:
                rows.append([*label, *solution["q"], " ".join(solution["branch"]), *status])
        header = [*labels, *self.units.joint_headings, "branch", "status", *errors]
        return as_csv(header, rows)

    def _answer(self, pose: Array, result: IKResult) -> Answer:
        answer = {
            "success": result.success,
            "status": str(result.status),
            "message": result.message,
            "method": result.method,
            "position_error": result.position_error,
            "rotation_error": result.rotation_error / self.units.angle_factor,
            **(self._solution(result.q) if result.success else {"q": None, "branch": None}),
        }
        if self._all and result.success:
            found = self._solver.solve_all(pose, self._seed, branch=self._branch)
            answer["solutions"] = [self._solution(q) for q in (found if len(found) else [result.q])]
        elif self._all:
            answer["solutions"] = []
        return answer

    def _solution(self, q: Array) -> Answer:
        return {"q": (q / self.units.joint_factors).tolist(), "branch": self._solver.branch(q)}
