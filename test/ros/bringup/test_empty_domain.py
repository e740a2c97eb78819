import pytest

from robotic_arm_ik.ros.bringup.empty_domain import is_domain_empty

UNUSED_DOMAIN = "100"  # no test uses it, and Linux gives its ports to no other socket


def test_a_domain_with_a_node_is_not_empty(probe):
    assert not is_domain_empty()


@pytest.mark.parametrize(
    "doubt",
    [
        {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET", "ROS_LOCALHOST_ONLY": "0"},
        {"ROS_STATIC_PEERS": "localhost"},
        {"RMW_IMPLEMENTATION": "rmw_zenoh_cpp"},
    ],
)
def test_free_ports_prove_nothing_if_a_peer_can_be_elsewhere(doubt, monkeypatch):
    monkeypatch.setenv("ROS_DOMAIN_ID", UNUSED_DOMAIN)
    monkeypatch.delenv("RMW_IMPLEMENTATION", raising=False)
    assert is_domain_empty()
    for name, value in doubt.items():
        monkeypatch.setenv(name, value)
    assert not is_domain_empty()
