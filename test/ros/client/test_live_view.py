"""`view --ros` beside real nodes."""

import numpy as np
import pytest
import yaml
from geometry_msgs.msg import PoseStamped
from rcl_interfaces.srv import GetParameters
from support.arms import load
from support.browser import click, opened, type_into, viewing, wait_for_status

from robotic_arm_ik import lie
from robotic_arm_ik.collision import Box
from robotic_arm_ik.ros.client.connection import Connection
from robotic_arm_ik.view.obstacle_editor import ObstacleEditor
from robotic_arm_ik.view.scene_export import scene_text
from robotic_arm_ik.view.session import Session

ARM = load("industrial_arm")


def wait_for(probe, session, headline):
    try:
        probe.wait(lambda: session.update() or session.status.headline == headline)
    except AssertionError:
        pytest.fail(f"the view shows {session.status}")


def test_the_view_takes_the_arm_from_the_nodes_and_moves_it(processes, probe, namespace):
    tool = lie.pose((0, 0, 0.1))
    with Connection(namespace) as connection:
        nodes = processes.start_graph(namespace=namespace, tool="0 0 0.1 0 0 0", floor_height=0.0)
        processes.wait_ready()
        probe.wait(lambda: probe.outcome(probe.send_joints(ARM, probe.joints(ARM))).success)
        with pytest.raises(ValueError, match="not the arm that the nodes move"):
            connection.wait_for_arm(print, load("cobot").robot)
        probe.trigger("stop")  # at rest, so that no status tells of it
        live = connection.wait_for_arm(print)
        session = Session(live)
        assert session.follow_target
        wait_for(probe, session, "Stopped")
        assert "Resume" in session.status.text
        live.resume()
        wait_for(probe, session, "Ready")

        target = lie.pose((0.5, 0.2, 0.3), rpy=(np.pi, 0, 0))
        session.set_target(target)
        wait_for(probe, session, "Arrived")
        probe.wait(lambda: np.allclose(ARM.fk(probe.joints(ARM)) @ tool, target, atol=1e-4))

        others = ARM.home + 1.5 * np.eye(6)[0]
        sent = probe.send_joints(ARM, others)
        wait_for(probe, session, "Moving")
        assert probe.outcome(sent).success
        wait_for(probe, session, "Ready")
        np.testing.assert_allclose(session.target.pose, ARM.fk(others) @ tool, atol=5e-3)
        session.set_target(target)
        wait_for(probe, session, "Arrived")

        session.set_profile("constant_acceleration")
        request, service = (
            GetParameters.Request(names=["profile"]),
            "trajectory_node/get_parameters",
        )
        probe.wait(
            lambda: "constant" in probe.call(GetParameters, service, request).values[0].string_value
        )
        session.select_branch(1)
        wait_for(probe, session, "Arrived")
        probe.wait(lambda: np.allclose(probe.joints(ARM), session.target.branches[1].q, atol=1e-4))

        session.set_target(lie.pose((0, 0, -0.42)) @ target)
        wait_for(probe, session, "Collision")
        assert "floor" in session.status.text

        session.set_target(lie.pose((0, 0, 0.05)) @ target)  # its end must not hide the refusal
        probe.wait(lambda: live.answer)
        session.set_target(lie.pose((0, 0, -0.42)) @ target)
        probe.wait(lambda: session.update() or not live.is_moving)
        wait_for(probe, session, "Collision")

        editor, session.follow_target = ObstacleEditor(session), False
        session.set_target(lie.pose((0, -0.6, 0)) @ target)
        wait_for(probe, session, "Preview")
        editor.add(Box)
        probe.wait(lambda: session.update() or editor.selected)
        editor.move(session.target.pose @ lie.inverse(tool))
        wait_for(probe, session, "Collision")
        assert "view/1" in session.status.text and live.editable_obstacles() == ["view/1"]
        saved = yaml.safe_load(scene_text(live.scene, live.scene_file))
        assert saved["floor_height"] == 0 and saved["obstacles"][0]["name"] == "view/1"
        editor.move(lie.pose((0, 0, 1.0)) @ target)
        wait_for(probe, session, "Preview")
        editor.remove()
        probe.wait(lambda: session.update() or list(live.scene.objects) == ["floor"])

        nodes["sim_arm"].terminate()
        wait_for(probe, session, "No joint state")
        nodes["arm_nodes"].terminate()
        probe.wait(lambda: not live.is_current)


def test_in_the_browser_a_real_arm_waits_for_the_click(processes, probe, namespace):
    real = {"controller": "driver", "urdf": "industrial_arm", "namespace": namespace}
    processes.start("sim_arm", **real)
    processes.start_graph(speed_scale=1.0, **real)
    processes.wait_ready()
    probe.until_connected(ARM)
    start, targets = ARM.fk(probe.joints(ARM)), probe.listen(PoseStamped, "target_pose")
    with viewing("--ros", "--namespace", namespace) as url, opened(url) as page:
        assert not page.get_by_label("Live").is_checked()
        type_into(page, "x", "0.5")
        wait_for_status(page, "press Move")
        assert probe.at_rest(ARM)
        assert not targets
        click(page, "Move")
        wait_for_status(page, "Arrived")
        click(page, "Stop")
        wait_for_status(page, "press Resume")
        page.reload()
        wait_for_status(page, "press Resume")
    np.testing.assert_allclose(ARM.fk(probe.joints(ARM))[:3, 3], (0.5, *start[1:3, 3]), atol=1e-4)
    assert len(targets) == 1
    assert not probe.outcome(probe.send_joints(ARM, ARM.home)).success
