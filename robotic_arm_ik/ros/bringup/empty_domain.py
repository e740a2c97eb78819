"""Tells, without waiting for discovery, that no other ROS process can be in our domain.

Every DDS participant listens on a UDP port that follows from its domain, so that others can find
it. If ROS traffic stays on this machine and all of those ports are free, nobody is there.
"""

import os
from pathlib import Path

_FIRST_PORT, _PORTS_OF_A_DOMAIN = 7400, 250  # by the RTPS standard
_OTHER_WAYS_TO_PEERS = (
    *("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER", "CYCLONEDDS_URI", "FASTDDS_BUILTIN_TRANSPORTS"),
    *("FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE", "ROS2_EASY_MODE"),
)


def is_domain_empty() -> bool:
    """Returns False in any doubt."""
    variables = os.environ
    is_local = variables.get("ROS_AUTOMATIC_DISCOVERY_RANGE") == "LOCALHOST"
    if variables.get("ROS_DISTRO") == "humble":
        is_local = variables.get("ROS_LOCALHOST_ONLY") == "1"
    is_dds = variables.get("RMW_IMPLEMENTATION", "") in ("", "rmw_fastrtps_cpp")
    if not (is_local and is_dds) or any(variables.get(name) for name in _OTHER_WAYS_TO_PEERS):
        return False
    try:
        first = _FIRST_PORT + _PORTS_OF_A_DOMAIN * int(variables.get("ROS_DOMAIN_ID") or 0)
        sockets = Path("/proc/net/udp").read_text().splitlines()[1:]
    except (OSError, ValueError):
        return False
    ports = (int(line.split()[1].split(":")[1], 16) for line in sockets)
    return not any(first <= port < first + _PORTS_OF_A_DOMAIN for port in ports)
