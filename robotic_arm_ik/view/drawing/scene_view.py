"""The 3D part of the browser view: the robot, the target, the ghosts, the path and obstacles."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import viser

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.collision.geometry.shapes import Sphere
from robotic_arm_ik.collision.state import SceneObject
from robotic_arm_ik.model import outline
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.view.drawing.camera import aim_cameras
from robotic_arm_ik.view.drawing.handle import Handle
from robotic_arm_ik.view.drawing.mesh_colors import Color
from robotic_arm_ik.view.drawing.obstacle_meshes import ObstacleMeshes
from robotic_arm_ik.view.drawing.robot_meshes import Ghosts, RobotMeshes, place
from robotic_arm_ik.view.drawing.surfaces import link_surfaces, of_shape
from robotic_arm_ik.view.status import SEVERITY_COLORS, Severity
from robotic_arm_ik.view.target import Branch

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
_COLLIDING, _PATH = (140, 144, 150), (36, 42, 56)
_FAINT, _PREVIEW = 0.22, 0.5  # opacities
_HANDLE = 0.25  # arm lengths


def branch_color(index: int, branch: Branch) -> Color:
    return _COLLIDING if branch.collides else _BRANCH_COLORS[index % len(_BRANCH_COLORS)]


class SceneView:
    """The callbacks run in viser's thread. `unreadable_links` says why a link has no mesh."""

    def __init__(
        self,
        server: viser.ViserServer,
        arm: Arm,
        positions: Mapping[str, float],
        on_ghost: Callable[[int], None],
        on_click: Callable[[Array, Array], None],
    ) -> None:
        self._server, self._scene, self._arm = server, server.scene, arm
        self._length = outline.length(arm)
        self._positions: Mapping[str, float] = {}
        surfaces, self.unreadable_links = link_surfaces(arm)
        self._robot_meshes = RobotMeshes(self._scene, surfaces)
        self._ghosts = Ghosts(self._scene, arm, surfaces, on_ghost)
        self.obstacles = ObstacleMeshes(self._scene)
        self._base = self._scene.add_frame("/base", show_axes=False)
        self._path = self._scene.add_line_segments(
            "/base/path",
            np.zeros((1, 2, 3)),
            _PATH,
            thickness=0.005 * self._length,
            visible=False,
        )
        self.target_handle = Handle(self._scene, "/base/target", _HANDLE * self._length)
        self.obstacle_handle = Handle(self._scene, "/base/obstacle", _HANDLE * self._length)
        ball = of_shape(Sphere(0.026 * self._length))
        self._ball = self._scene.add_mesh_simple(
            "/base/target/ball", ball.vertices, ball.faces, cast_shadow=False
        )
        self._add_floor()
        self._take_clicks(on_click)
        self._add_lights()
        self.show_arm(positions)
        self._reach = self._poses[arm.tip][:3, 3] - self._poses[arm.base][:3, 3]
        self.aim_cameras()

    def _take_clicks(self, on_click: Callable[[Array, Array], None]) -> None:
        """`on_click` gets the origin and the direction of the ray under the pointer."""

        async def take(event: viser.SceneClickEvent) -> None:
            on_click(np.array(event.ray_origin), np.array(event.ray_direction))

        self._scene.remove_click_callback()  # of an earlier page
        self._scene.on_click()(take)  # type: ignore[arg-type]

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

    def aim_cameras(self, *others: Array) -> None:
        """At the arm, both where it is and at other joint values, however it is mounted."""
        arm, base = self._arm, self._poses[self._arm.base]
        now = np.array([self._positions[name] for name in arm.joint_names])
        corners = np.vstack([outline.stick_figure(arm, q) for q in (*others, now)])
        corners = corners @ base[:3, :3].T + base[:3, 3]
        aim_cameras(self._server, corners, 0.8 * _HANDLE * self._length, self._reach)

    def show_arm(self, positions: Mapping[str, float]) -> None:
        if positions != self._positions:
            self._positions, self._poses = positions, self._arm.robot.link_poses(positions)
            self._robot_meshes.show(self._poses)
            place(self._base, self._poses[self._arm.base])
            self.obstacles.place(self._poses)

    def show_ghost(self, positions: Mapping[str, float]) -> None:
        """One ghost in place of the branches. It carries the held objects."""
        poses = self._arm.robot.link_poses(positions)
        self._ghosts.show([poses], _BRANCH_COLORS[:1], np.array([_PREVIEW]))
        self.obstacles.place(poses)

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

    def show_path(self, points: Array | None, is_blocked: bool = False) -> None:
        """The tool's positions (n, 3), in the base's frame."""
        if points is not None:
            color = SEVERITY_COLORS[Severity.ERROR] if is_blocked else _PATH
            self._path.points = np.stack((points[:-1], points[1:]), axis=1).astype(np.float32)
            self._path.colors = np.array(color, np.uint8)
        self._path.visible = points is not None

    def show_obstacles(self, objects: Mapping[str, SceneObject], selected: str | None) -> None:
        self.obstacles.show(objects, selected)
        self.obstacles.place(self._poses)
