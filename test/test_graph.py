"""Which processes the launch file and `up` start."""

import pytest

from docs.make_parameters import PAGE, page
from robotic_arm_ik import InputError
from robotic_arm_ik.ros.bringup.graph import plan_graph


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


def test_the_parameter_page_is_up_to_date():
    assert PAGE.read_text("utf-8") == page(), "run python -m docs.make_parameters"
