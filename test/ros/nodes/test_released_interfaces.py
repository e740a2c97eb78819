"""The running nodes have every released topic, service and action, with its released type."""

from contextlib import suppress

import pytest
import yaml
from support.arms import load
from support.graph import PATIENCE
from support.released import FOLDER

GRAPHS = yaml.safe_load((FOLDER / "interfaces.yaml").read_text("utf-8"))


def interfaces(node, namespace):
    """(direction, name, type) for each end of the other nodes in the namespace."""
    queries = [
        ("in", node.get_subscriber_names_and_types_by_node),
        ("in", node.get_service_names_and_types_by_node),
        ("out", node.get_publisher_names_and_types_by_node),
        ("out", node.get_client_names_and_types_by_node),
    ]
    for other, place in node.get_node_names_and_namespaces():
        if place == f"/{namespace}" and other != node.get_name():
            for direction, query in queries:
                for name, (kind, *_) in query(other, place):
                    name = name.removeprefix(f"{place}/").removesuffix("/_action/send_goal")
                    yield direction, name, kind.removesuffix("_SendGoal")


@pytest.mark.parametrize("graph", GRAPHS.values(), ids=GRAPHS)
def test_the_released_interfaces_are_there(graph, processes, probe, namespace):
    if "moveit" in graph["arguments"]:
        pytest.importorskip("moveit_msgs")
    processes.start_graph(namespace=namespace, **graph["arguments"])
    missing = {(way, *end) for way in ("in", "out") for end in graph.get(way, {}).items()}

    def all_found():
        missing.difference_update(interfaces(probe.node, namespace))
        probe.spin(0.2)
        return not missing

    with suppress(AssertionError):  # the next line says more
        probe.wait(all_found, 2 * PATIENCE)
    assert not missing


def test_a_status_has_its_released_keys(processes, probe, namespace):
    arm = load("industrial_arm")
    processes.start_graph(namespace=namespace)
    processes.wait_ready()
    probe.until_connected(arm)
    stamp = probe.send_pose(arm.fk(arm.home + 0.1))
    assert probe.outcome(stamp).code == "solved"
    (solved,) = probe.wait(lambda: probe.statuses(stamp, "ik_status"))
    keys = {"source", "method", "solve_time", "position_error", "rotation_error"}
    assert keys <= solved.details.keys()
    assert {"source", "duration"} <= probe.accepted(stamp).details.keys()
