"""Which processes the launch file and `up` start."""

import pytest

from robotic_arm_ik import InputError
from robotic_arm_ik.ros.bringup.graph import plan_graph


def test_the_simulated_camera_is_started_and_listened_to_unless_other_topics_are_named():
    graph = plan_graph({"sim_camera": "0 0 1 0 0.5 0"})
    assert "sim_camera" in graph.executables and "sim_camera" not in plan_graph({}).executables
    assert graph.parameters["point_cloud_topics"] == ["sim_camera/points"]
    graph = plan_graph({"sim_camera": "0 0 1 0 0.5 0", "point_cloud_topics": "a b"})
    assert graph.parameters["point_cloud_topics"] == ["a", "b"]


def test_by_default_the_bundled_arm_is_simulated():
    graph = plan_graph({"urdf": "", "controller": ""})
    assert "sim_arm" in graph.executables and graph.parameters == {"urdf": "industrial_arm"}


@pytest.mark.parametrize("arguments", [{"controller": "jtc"}, {"output": "positions"}])
def test_a_real_arm_gets_no_simulator_no_bundled_arm_and_no_tf(arguments):
    graph = plan_graph(arguments)
    assert "sim_arm" not in graph.executables
    assert graph.parameters == {**arguments, "publish_tf": False}
    assert "publish_tf" not in plan_graph({**arguments, "urdf": "mine.urdf"}).parameters


def test_a_controller_in_the_parameter_file_counts(tmp_path):
    path = tmp_path / "params.yaml"
    path.write_text("/**:\n  ros__parameters:\n    controller: jtc\n    someone_elses: 1\n")
    assert "sim_arm" not in plan_graph({"params_file": str(path)}).executables
    path.write_text("trajectory_node:\n  ros__parameters:\n    speed_scal: 0.5\n")
    with pytest.raises(InputError, match=r"params.yaml:3.*did you mean 'speed_scale'"):
        plan_graph({"params_file": str(path)})


def test_arguments_become_typed_parameters():
    given = {"tool": "[0, 0, 0.1, 0, 0, 0]", "use_sim_time": "True", "tip_link": "6", "rate": "50"}
    parameters = plan_graph({**given, "namespace": "/left"}).parameters
    assert parameters == {
        "tool": [0.0, 0.0, 0.1, 0.0, 0.0, 0.0],
        "use_sim_time": True,
        "tip_link": "6",
        "rate": 50.0,
        "urdf": "industrial_arm",
        "frame_prefix": "left/",
    }


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"output": "position"}, "did you mean 'positions'"),
        ({"speed_scale": "nan"}, "0.001 to 1"),
        ({"use_sim_time": "maybe"}, "true or false"),
        ({"namespace": "my arm"}, "namespace"),
        ({"controler": "jtc"}, "did you mean 'controller'"),
    ],
)
def test_a_bad_argument_is_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        plan_graph(arguments)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({}, None),
        ({"moveit": "true"}, True),
        ({"moveit": "beside"}, True),
        ({"moveit": "true", "soft_limits": "false"}, False),
    ],
)
def test_with_moveit_every_node_keeps_the_soft_limits(arguments, expected):
    assert plan_graph(arguments).parameters.get("soft_limits") is expected


def file_for(tmp_path, text):
    (tmp_path / "params.yaml").write_text(text)
    return str(tmp_path / "params.yaml")


@pytest.mark.parametrize(
    ("section", "applies"),
    [
        ("/cell/left/ik_node:", True),
        ("cell:\n left:\n  ik_node:", True),
        ("/**/ik_node:", True),
        ("/*/left/*:", True),
        ("/cell/**:", True),
        ("/*/ik_node:", False),
        ("ik_node:", False),
        ("/cell/right/ik_node:", False),
    ],
)
def test_a_section_applies_to_the_nodes_that_its_name_matches(tmp_path, section, applies):
    path = file_for(tmp_path, f"{section}\n    ros__parameters: {{method: ccd}}")
    graph = plan_graph({"params_file": path, "namespace": "left"}, parent_namespace="/cell")
    assert graph.from_file["ik_node"] == ({"method": "ccd"} if applies else {})


def test_the_empty_controller_of_one_dumped_node_does_not_bring_a_simulator(tmp_path):
    text = "/trajectory_node: {ros__parameters: {controller: jtc}}\n"
    path = file_for(tmp_path, text + "/sim_arm: {ros__parameters: {controller: ''}}")
    assert "sim_arm" not in plan_graph({"params_file": path}).executables


def test_a_file_is_read_by_the_declared_types(tmp_path):
    entries = "tool: [0, 0, 0.1, 0, 0, 0], tip_link: 6, moveit: True, open_loop: off, srdf: "
    path = file_for(tmp_path, f"/**: {{ros__parameters: {{{entries}}}}}")
    expected = {"tool": [0, 0, 0.1, 0, 0, 0], "tip_link": "6", "moveit": "true", "open_loop": False}
    assert plan_graph({"params_file": path}).from_file["trajectory_node"] == expected


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("speed_scale: 3", "0.001 to 1"),
        ("speed_scale: [1]", "single value"),
        ("speed_scal: 1", "did you mean 'speed_scale'"),
        ("tool: [0, x]", "must be a number"),
    ],
)
def test_a_bad_entry_is_refused_with_its_line(tmp_path, entry, cause):
    path = file_for(tmp_path, f"/**:\n  ros__parameters:\n    {entry}")
    with pytest.raises(InputError, match=rf"^[^:]*params.yaml:3: [^/]*{cause}"):
        plan_graph({"params_file": path})
