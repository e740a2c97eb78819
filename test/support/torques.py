"""Torques by Pinocchio, to judge ours and the moves that claim to keep their limits."""

import numpy as np

from support.arms import PinocchioArm
from support.curves import sample_times


class PinocchioTorques(PinocchioArm):
    """Inverse dynamics, with a load of (mass, centre, inertia) in the tool's frame."""

    def __init__(self, arm, mass=0.0, centre=(0, 0, 0), inertia=None):
        super().__init__(arm)
        pin, frame = self.pin, self.model.frames[self.tip]
        inertia = np.zeros((3, 3)) if inertia is None else np.array(inertia, float)
        load = pin.Inertia(float(mass), np.array(centre, float), inertia)
        self.model.appendBodyToJoint(frame.parentJoint, load, frame.placement * pin.SE3(arm.tool))
        self.data, self._folding = self.model.createData(), self.folding()
        self._at_zero, self._neutral = self.values(np.zeros(arm.dof)), pin.neutral(self.model)

    def _value(self, name, q):
        is_standing = name not in self.mimics and name not in self.arm.joint_names
        return self.arm.robot.joints[name].rest if is_standing else super()._value(name, q)

    def torques(self, q, q_dot, q_ddot):
        fold = self._folding
        placed = self.pin.integrate(self.model, self._neutral, self._at_zero + fold @ q)
        return fold.T @ self.pin.rnea(self.model, self.data, placed, fold @ q_dot, fold @ q_ddot)

    def usage(self, move, each=8):
        """For dense samples of a move: their times, and the largest share of an effort limit."""
        times = sample_times(move, each)
        torques = [self.torques(*state) for state in move.states(times, 3).swapaxes(0, 1)]
        return times, (np.abs(torques) / self.arm.effort_limits).max(axis=1)

    def peak(self, move, each=8):
        return self.usage(move, each)[1].max()
