import numpy as np

from robotic_arm_ik.ik.common import trigonometry


def plain(function):
    """Only kernels may call the compiled form."""
    return getattr(function, "py_func", function)


def test_the_polynomials_agree_with_the_library(monkeypatch):
    monkeypatch.setattr(trigonometry, "_series", plain(trigonometry._series))
    for angle in (*np.linspace(-7, 7, 1001), *np.arange(-8, 9) * np.pi / 8, 1e-200, 6000.1):
        turn = np.exp(1j * angle)
        assert abs(plain(trigonometry.phasor)(angle) - turn) < 3e-15
        assert abs(plain(trigonometry.angle_of)(3 * turn) - np.angle(turn)) < 3e-15
