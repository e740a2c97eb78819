"""`view --ros` beside real nodes."""

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped
from rcl_interfaces.srv import GetParameters
from support.arms import load
from support.browser import opened, target_field, viewing, wait_for_status

from robotic_arm_ik import lie
from robotic_arm_ik.ros.client.connection import Connection
from robotic_arm_ik.view.session import Session

ARM = load("industrial_arm")


def poll_outcome(probe, session, headline):
    try:
        probe.wait(lambda: session.poll_outcome() or session.status.headline == headline)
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
        live = connection.wait_for_arm(print)
        session = Session(live)
        assert session.follow_target
        probe.wait(live.obstacles)

        target = lie.pose((0.5, 0.2, 0.3), rpy=(np.pi, 0, 0))
        session.set_target(target)
        poll_outcome(probe, session, "Arrived")
        probe.wait(lambda: np.allclose(ARM.fk(probe.joints(ARM)) @ tool, target, atol=1e-4))

        session.set_profile("constant_acceleration")
        request, service = (
            GetParameters.Request(names=["profile"]),
            "trajectory_node/get_parameters",
        )
        probe.wait(
            lambda: "constant" in probe.call(GetParameters, service, request).values[0].string_value
        )
        session.select_branch(1)
        poll_outcome(probe, session, "Arrived")
        probe.wait(lambda: np.allclose(probe.joints(ARM), session.branches[1].q, atol=1e-4))

        session.set_target(lie.pose((0, 0, -0.42)) @ target)  # only the nodes know of the floor
        poll_outcome(probe, session, "Collision")
        assert "floor" in session.status.text

        nodes["sim_arm"].terminate()
        poll_outcome(probe, session, "No joint state")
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
        target_field(page, 0).fill("0.5")
        wait_for_status(page, "press Move")
        assert probe.at_rest(ARM)
        assert not targets
        page.get_by_role("button", name="Move").click()
        wait_for_status(page, "Arrived")
        page.get_by_role("button", name="Stop").click()
        wait_for_status(page, "Stopped")
    np.testing.assert_allclose(ARM.fk(probe.joints(ARM))[:3, 3], (0.5, *start[1:3, 3]), atol=1e-4)
    assert len(targets) == 1
    assert not probe.outcome(probe.send_joints(ARM, ARM.home)).success
