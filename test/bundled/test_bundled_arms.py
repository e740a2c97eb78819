"""The bundled arms are what their descriptions promise, as Pinocchio and coal read them."""

from itertools import combinations, product

import numpy as np
import pytest
from scipy.optimize import least_squares
from support.arms import BUNDLED

from robotic_arm_ik.base.resources import data_folder

pin = pytest.importorskip("pinocchio")


class Reference:
    """A bundled arm, with collision pairs between all links that no joint connects."""

    def __init__(self, name):
        file = str(data_folder("urdf") / f"{name}.urdf")
        self.model = pin.buildModelFromUrdf(file)
        self.data = self.model.createData()
        self.lower, self.upper = self.model.lowerPositionLimit, self.model.upperPositionLimit
        self.shapes = pin.buildGeomFromUrdf(self.model, file, pin.COLLISION)
        links = [shape.parentJoint for shape in self.shapes.geometryObjects]
        for (i, first), (j, second) in combinations(enumerate(links), 2):
            near = (first, self.model.parents[first])
            if second not in near and self.model.parents[second] != first:
                self.shapes.addCollisionPair(pin.CollisionPair(i, j))
        self.shape_data = self.shapes.createData()

    def tool(self, q):
        pin.framesForwardKinematics(self.model, self.data, q)
        return self.data.oMf[self.model.getFrameId("tool0")].homogeneous

    def collides(self, q):
        return pin.computeCollisions(self.model, self.data, self.shapes, self.shape_data, q, True)


@pytest.mark.parametrize("name", BUNDLED)
def test_every_link_has_a_physical_inertia(name):
    for inertia in Reference(name).model.inertias:
        smallest, middle, largest = np.linalg.eigvalsh(inertia.inertia)
        assert inertia.mass > 0
        assert smallest > 0
        assert smallest + middle >= largest


@pytest.mark.parametrize("name", BUNDLED)
def test_no_single_joint_can_fold_the_arm_into_itself(name):
    arm = Reference(name)
    for joint, fraction in product(range(arm.model.nq), np.linspace(0, 1, 21)):
        q = np.zeros(arm.model.nq)
        q[joint] = arm.lower[joint] + fraction * (arm.upper[joint] - arm.lower[joint])
        assert not arm.collides(q), q


@pytest.mark.parametrize(
    ("name", "first"), [("industrial_arm", 4), ("cobot", 1), ("cobot", 5)], ids=str
)
def test_three_axes_meet_in_a_point(name, first):
    arm = Reference(name)
    arm.tool(np.full(arm.model.nq, 0.7))
    centre = arm.data.oMi[first + 1].translation
    pin.computeJointJacobians(arm.model, arm.data)
    for twist in arm.data.J.T[first - 1 : first + 2]:
        assert twist[:3] + np.cross(twist[3:], centre) == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("height", [0.0, 0.08])
def test_the_desk_arm_points_down_at_every_square_of_a_chessboard(height):
    arm = Reference("desk_arm")
    open_fingers = arm.upper[4:]

    def miss(q, square):
        pose = arm.tool(np.append(q, open_fingers))
        return np.append(pose[:3, 3] - square, pose[:3, 2] - (0, 0, -1))

    for x, y in product(0.035 * (np.arange(8) - 3.5), repeat=2):
        square = (0.26 + x, y, height)
        limits = arm.lower[:4], arm.upper[:4]
        fit = least_squares(miss, (0, 0.5, 0.3, 0.8), bounds=limits, args=(square,), gtol=1e-14)
        assert np.abs(fit.fun).max() < 1e-7, square
        assert not arm.collides(np.append(fit.x, open_fingers)), square
