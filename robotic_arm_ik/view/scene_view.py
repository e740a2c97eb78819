"""The 3D part of the browser view: the robot, the target, the ghosts, the path and obstacles."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import viser

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.collision.geometry.shapes import Sphere
from robotic_arm_ik.model import outline
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.view.backend import Obstacle
from robotic_arm_ik.view.html_snippets import SEVERITY_COLORS
from robotic_arm_ik.view.mesh_colors import Color
from robotic_arm_ik.view.robot_meshes import Ghosts, RobotMeshes, place, pose_of
from robotic_arm_ik.view.session import Branch, Severity
from robotic_arm_ik.view.surfaces import link_surfaces, of_shape

_BRANCH_COLORS = (
    (43, 108, 176),
    (26, 150, 170),
    (128, 89, 184),
    (200, 84, 156),
    (47, 148, 92),
    (140, 140, 36),
    (214, 120, 30),
    (160, 104, 76),
)
_COLLIDING, _PATH, _OBSTACLE = (140, 144, 150), (43, 108, 176), (110, 160, 130)
_FAINT, _PREVIEW = 0.22, 0.5  # opacities
_VIEWPOINT = np.array([0.6, -1.35, 0.5])  # from what is looked at, in arm lengths


def branch_color(index: int, branch: Branch) -> Color:
    return _COLLIDING if branch.collides else _BRANCH_COLORS[index % len(_BRANCH_COLORS)]


class SceneView:
    """The callbacks run in viser's thread. `unreadable_links` says why a link has no mesh."""

    def __init__(
        self,
        server: viser.ViserServer,
        arm: Arm,
        positions: Mapping[str, float],
        on_drag: Callable[[Array], None],
        on_pick: Callable[[int], None],
    ) -> None:
        self._scene, self._arm = server.scene, arm
        self._length = outline.length(arm)
        surfaces, self.unreadable_links = link_surfaces(arm)
        self._robot_meshes = RobotMeshes(self._scene, surfaces)
        self._ghosts = Ghosts(self._scene, arm, surfaces, on_pick)
        self._base = self._scene.add_frame("/base", show_axes=False)
        self._obstacles: list[tuple[viser.MeshHandle, Array, str]] = []
        self._path = self._scene.add_line_segments(
            "/base/path",
            np.zeros((1, 2, 3)),
            _PATH,
            thickness=0.005 * self._length,
            visible=False,
        )
        self._add_target(on_drag)
        self._add_floor()
        self._add_lights()
        self.show_arm(positions)
        self._aim_cameras(server)

    def _add_target(self, on_drag: Callable[[Array], None]) -> None:
        self._target = self._scene.add_transform_controls(
            "/base/target", scale=0.2 * self._length, depth_test=False, visible=False
        )
        ball = of_shape(Sphere(0.026 * self._length))
        self._ball = self._scene.add_mesh_simple(
            "/base/target/ball", ball.vertices, ball.faces, cast_shadow=False
        )

        @self._target.on_update
        async def _(event: viser.TransformControlsEvent) -> None:
            if event.phase == "update":
                on_drag(pose_of(self._target))

    def _add_floor(self) -> None:
        cell = 0.05 if self._length < 0.6 else 0.1 if self._length < 1.8 else 0.25
        self._scene.add_grid(
            "/floor",
            cell_size=cell,
            section_size=5 * cell,
            cell_color=(214, 218, 224),
            section_color=(176, 183, 194),
            infinite_grid=True,
            fade_from="origin",
            fade_distance=2.2 * self._length,
        )

    def _add_lights(self) -> None:
        """An environment map would take a browser without a graphics card many seconds."""
        self._scene.configure_environment_map(None)
        self._scene.add_light_hemisphere(
            "/sky",
            sky_color=(255, 255, 255),
            ground_color=(120, 124, 134),
            intensity=2.0,
            position=(0.3, -0.4, 1.0),
        )

    def _aim_cameras(self, server: viser.ViserServer) -> None:
        """At the arm from its side, however it is mounted."""
        poses, arm = self._poses, self._arm
        corners = np.array([poses[joint.child][:3, 3] for joint in arm.joints])
        x, y, _ = corners[-1] - corners[0]
        cosine, sine = np.cos(np.arctan2(y, x)), np.sin(np.arctan2(y, x))
        turn = np.array([[cosine, -sine, 0], [sine, cosine, 0], [0, 0, 1]])
        corners = np.vstack((corners, poses[arm.robot.root][:3, 3]))
        low, high = corners.min(axis=0), corners.max(axis=0)
        distance = 1.4 * max(self._length, float(np.linalg.norm(high - low)))
        cameras: list[viser.InitialCameraConfig | viser.CameraHandle] = [server.initial_camera]
        cameras += [client.camera for client in server.get_clients().values()]
        for camera in cameras:
            camera.position = (low + high) / 2 + distance * turn @ _VIEWPOINT
            camera.look_at = (low + high) / 2
            camera.fov = np.radians(42)

    def show_arm(self, positions: Mapping[str, float]) -> None:
        self._positions, self._poses = positions, self._arm.robot.link_poses(positions)
        self._robot_meshes.show(self._poses)
        place(self._base, self._poses[self._arm.base])
        for mesh, pose, link in self._obstacles:
            place(mesh, self._poses[link] @ pose)

    def show_target(self, target: Array) -> None:
        place(self._target, target)
        self._target.visible = True

    def show_severity(self, severity: Severity) -> None:
        self._ball.color = SEVERITY_COLORS[severity]

    def show_branches(
        self, branches: Sequence[Branch], chosen: Branch | None, show_others: bool
    ) -> None:
        arm = self._arm
        self._ghosts.show(
            [
                arm.robot.link_poses(outline.joints_by_name(arm, b.q, self._positions))
                for b in branches
            ],
            [branch_color(index, branch) for index, branch in enumerate(branches)],
            np.array([_PREVIEW if b is chosen else _FAINT * show_others for b in branches]),
        )

    def show_path(self, points: Array | None) -> None:
        """The tool's positions (n, 3), in the base's frame."""
        if points is not None:
            self._path.points = np.stack((points[:-1], points[1:]), axis=1).astype(np.float32)
        self._path.visible = points is not None

    def show_obstacles(self, obstacles: Sequence[Obstacle]) -> None:
        while self._obstacles:
            self._obstacles.pop()[0].remove()
        for number, (shape, pose, link) in enumerate(obstacles):
            surface = of_shape(shape)
            mesh = self._scene.add_mesh_simple(
                f"/obstacles/{number}",
                surface.vertices,
                surface.faces,
                color=_OBSTACLE,
                opacity=0.6,
                cast_shadow=False,
            )
            self._obstacles.append((mesh, pose, link))
        self.show_arm(self._positions)
