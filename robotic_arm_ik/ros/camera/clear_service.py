"""The service `clear_octomap`."""

from functools import partial

from std_srvs.srv import Empty

from robotic_arm_ik.collision.geometry.point_cloud import PointCloud
from robotic_arm_ik.collision.occupancy.map_objects import OCTOMAP, RECEIVED_OCTOMAP
from robotic_arm_ik.ros.runtime.callback_thread import CallbackThread
from robotic_arm_ik.ros.scene.workcell import Workcell


def serve_clear_octomap(cell: Workcell) -> None:
    """Beside move_group, that name and the octomap that came from there are move_group's own."""
    is_beside = cell.node.settings.moveit == "beside"
    clear = partial(_clear, cell, [OCTOMAP] if is_beside else [OCTOMAP, RECEIVED_OCTOMAP])

    def on_request(_: Empty.Request, response: Empty.Response) -> Empty.Response:
        cell.updater.put(clear, None)
        cell.updater.flush()
        return response

    thread, name = CallbackThread(cell.node, "clear_octomap"), "~/" * is_beside + "clear_octomap"
    cell.node.create_service(Empty, name, on_request, callback_group=thread)
    thread.start()


def _clear(cell: Workcell, names: list[str], _requests: list[None]) -> None:
    """An empty cloud takes each map's place, so that what may touch it still may."""
    for name in cell.scene.objects.keys() & names:
        cell.scene.add(name, PointCloud([]))
