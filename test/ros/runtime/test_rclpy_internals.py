"""The nodes work on an rclpy that lacks the private interfaces which we use."""

from support.arms import load

HIDE_PRIVATE_INTERFACES = """
import sys

def hide(event, arguments):
    module = sys.modules.get("robotic_arm_ik.ros.runtime.rclpy_internals")
    if hasattr(module, "_GroupExecutor"):
        module._IMPLEMENTATION, module._OVERRIDES = "rclpy.gone", "_gone"

sys.addaudithook(hide)
"""


def test_a_move_without_the_private_interfaces(processes, probe, namespace, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(HIDE_PRIVATE_INTERFACES)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    arm = load("desk_arm")
    nodes = processes.start_graph(urdf="desk_arm", speed_scale=0.7, namespace=namespace)
    processes.wait_ready()
    probe.until_connected(arm)
    assert probe.outcome(probe.send_pose(arm.fk(arm.home + 0.2))).success
    log = processes.log(nodes["arm_nodes"])
    assert "each message takes longer" in log and "speed scale 0.7" in log
