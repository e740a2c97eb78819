"""Keeps the arm and the target in sight, in a window of any shape."""

import math

import numpy as np
import viser

from robotic_arm_ik.base.arrays import Array

_HALF_ANGLE = math.radians(19)  # of the view, across its shorter side
_VIEWPOINT = np.array([0.39, -0.87, 0.32])  # a direction, if the arm reaches along x


def aim_cameras(server: viser.ViserServer, points: Array, margin: float, reach: Array) -> None:
    """Looks at points (n, 3), and `margin` m around them, from the side of the vector `reach`."""
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    radius = np.linalg.norm(points - centre, axis=1).max() + margin
    cosine, sine = np.cos(angle := np.arctan2(reach[1], reach[0])), np.sin(angle)
    turn = np.array([[cosine, -sine, 0], [sine, cosine, 0], [0, 0, 1]])
    server.initial_camera.fov = 2 * _HALF_ANGLE
    cameras: list[viser.InitialCameraConfig | viser.CameraHandle] = [server.initial_camera]
    for camera in cameras + [client.camera for client in server.get_clients().values()]:
        camera.position = centre + radius / math.sin(_HALF_ANGLE) * turn @ _VIEWPOINT
        camera.look_at = centre


async def fit_to_window(client: viser.ClientHandle) -> None:
    """The field of view is given from top to bottom, so a narrow window needs a wider one."""

    async def fit(camera: viser.CameraHandle) -> None:
        if camera.image_width and camera.image_height:
            angle = 2 * math.atan(math.tan(_HALF_ANGLE) / min(camera.aspect, 1.0))
            if not math.isclose(camera.fov, angle, rel_tol=1e-3):
                camera.fov = angle

    client.camera.on_update(fit)
    await fit(client.camera)
