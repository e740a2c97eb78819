"""The arms that tests and benchmarks run on, and Pinocchio's independent view of them."""

import json
import os
import re
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from robotic_arm_ik import Arm

BUNDLED = ["desk_arm", "industrial_arm", "cobot"]

# Makers' URDFs are not ours to ship. This folder holds them beside an index.json.
REAL_FOLDER = Path(
    os.environ.get("ROBOTIC_ARM_IK_REAL_ARMS", Path(__file__).parents[3] / "shared" / "arms")
)
_INDEX = REAL_FOLDER / "index.json"
REAL = {arm["name"]: arm for arm in json.loads(_INDEX.read_text())} if _INDEX.exists() else {}
NO_REAL_ARMS = "no folder of makers' URDFs; set ROBOTIC_ARM_IK_REAL_ARMS"

# For parametrize: without the folder, one skipped case says so.
REAL_NAMES = list(REAL) or [pytest.param("real", marks=pytest.mark.skip(reason=NO_REAL_ARMS))]
ALL_NAMES = BUNDLED + REAL_NAMES


def source(name):
    """An arm's URDF, base and tip."""
    if name in BUNDLED:
        return name, "base_link", "tool0"
    if name not in REAL:
        pytest.skip(NO_REAL_ARMS)
    return str(REAL_FOLDER / REAL[name]["file"]), REAL[name]["base_link"], REAL[name]["tip_link"]


@cache
def load(name):
    return Arm.from_urdf(*source(name))


def joint_range(arm):
    """The position limits, with one turn for a continuous joint."""
    lower, upper = arm.limits.lower, arm.limits.upper
    return np.where(np.isfinite(lower), lower, -np.pi), np.where(np.isfinite(upper), upper, np.pi)


def random_configurations(arm, count, seed=0):
    return np.random.default_rng(seed).uniform(*joint_range(arm), size=(count, arm.dof))


class PinocchioArm:
    """FK and Jacobians by Pinocchio, from the same text. Mimics are read here, not from `arm`."""

    def __init__(self, arm):
        from xml.etree import ElementTree

        self.pin = pytest.importorskip("pinocchio")
        self.arm = arm
        text = re.sub(r'effort="-[^"]*"', 'effort="1"', arm.robot.urdf)  # Pinocchio refuses these
        self.model = self.pin.buildModelFromXML(text)
        self.data = self.model.createData()
        self.base, self.tip = (
            self.model.getFrameId(link, self.pin.BODY) for link in (arm.base, arm.tip)
        )
        self.mimics = {
            joint.get("name"): mimic.attrib
            for joint in ElementTree.fromstring(text).findall("joint")
            if (mimic := joint.find("mimic")) is not None
        }

    def _value(self, name, q):
        if name in self.mimics:
            mimic = self.mimics[name]
            driven = self._value(mimic["joint"], q)
            return float(mimic.get("multiplier", 1)) * driven + float(mimic.get("offset", 0))
        return q[self.arm.joint_names.index(name)] if name in self.arm.joint_names else 0.0

    def values(self, q):
        """One value for each of Pinocchio's joints."""
        return np.array([self._value(name, q) for name in list(self.model.names)[1:]])

    def configuration(self, q):
        return self.pin.integrate(self.model, self.pin.neutral(self.model), self.values(q))

    def folding(self):
        """The matrix from our joint velocities to Pinocchio's."""
        units = np.eye(self.arm.dof)
        return np.column_stack([self.values(unit) - self.values(0 * unit) for unit in units])

    def fk(self, q):
        self.pin.framesForwardKinematics(self.model, self.data, self.configuration(q))
        return self.data.oMf[self.base].actInv(self.data.oMf[self.tip]).homogeneous @ self.arm.tool

    def body_jacobian(self, q):
        """Of the tip, with rows (ω, v)."""
        jacobian = self.pin.computeFrameJacobian(
            self.model, self.data, self.configuration(q), self.tip, self.pin.LOCAL
        )
        return np.roll(jacobian.reshape(6, -1), 3, axis=0) @ self.folding()
