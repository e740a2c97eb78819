"""Parameter files, bad arguments and shutting down, on real processes."""

import yaml
from rcl_interfaces.msg import Parameter as ParameterMessage
from rcl_interfaces.srv import GetParameters, ListParameters
from rclpy.parameter import Parameter
from support.arms import load
from support.graph import Processes


def dump(probe, node):
    """A node's parameters, as `ros2 param dump` gathers them."""
    names = probe.call(ListParameters, f"{node}/list_parameters", ListParameters.Request())
    request = GetParameters.Request(names=names.result.names)
    values = probe.call(GetParameters, f"{node}/get_parameters", request).values
    messages = (ParameterMessage(name=n, value=v) for n, v in zip(request.names, values))
    found = {m.name: Parameter.from_parameter_msg(m).value for m in messages}
    return {name: v.tolist() if hasattr(v, "tolist") else v for name, v in found.items()}


def test_an_argument_comes_before_every_section_of_the_file(processes, probe, namespace, tmp_path):
    sections = {
        "/**": {"ros__parameters": {"padding": 0.01, "tool_speed": 0.1, "stall_timeout": 6}},
        f"/{namespace}/trajectory_node": {"ros__parameters": {"speed_scale": 0.9, "tool_speed": 2}},
    }
    (path := tmp_path / "params.yaml").write_text(yaml.dump(sections, sort_keys=False))
    arguments = {"speed_scale": 0.2, "stall_timeout": 7, "output": "trajectory"}
    processes.start("arm_nodes", params_file=path, namespace=namespace, **arguments)
    expected = {**arguments, "padding": 0.01, "tool_speed": 2}
    assert dump(probe, "trajectory_node").items() >= expected.items()


def test_the_dump_of_one_node_starts_the_same_arm(probe, namespace, tmp_path):
    with Processes() as processes:
        settings = {"urdf": "desk_arm", "speed_scale": 0.7, "floor_height": -0.1}
        processes.start("arm_nodes", namespace=namespace, **settings)
        dumped = dump(probe, "trajectory_node")
    assert dumped["tool"] == [] and "use_sim_time" in dumped
    section = {f"/{namespace}/trajectory_node": {"ros__parameters": dumped}}
    (path := tmp_path / "dump.yaml").write_text(yaml.dump(section))
    with Processes() as processes:
        processes.start_graph(params_file=path, namespace=namespace)
        processes.wait_ready()
        probe.until_connected(load("desk_arm"))
        assert dump(probe, "trajectory_node") == dumped
