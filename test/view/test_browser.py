"""The page in headless Chromium, used with the mouse and the keyboard."""

import io

import numpy as np
import pytest
from matplotlib.image import imread
from support.browser import choose, click, field, opened, type_into, viewing, wait_for_status

from robotic_arm_ik import Arm
from robotic_arm_ik.collision import Scene, SceneFile

CANVAS = {"x": 265, "y": 190, "width": 340, "height": 400}  # clear of panels and notices


@pytest.fixture(scope="module")
def page():
    with viewing("industrial_arm") as url, opened(url) as page:
        yield page


def pixels_where(page, matches, at_least, right_of=0):
    """Their places on the page, once the canvas has drawn them."""
    for _ in range(30):
        image = 255 * imread(io.BytesIO(page.screenshot(clip=CANVAS)))[..., :3]
        places = np.argwhere(matches(*image.T)) + np.array([CANVAS["x"], CANVAS["y"]])
        if (places[:, 0] > right_of).sum() >= at_least:
            return places
        page.wait_for_timeout(300)
    raise AssertionError("no such pixels were drawn")


def is_orange(red, green, blue):
    return (red > 140) & (green > 0.35 * red) & (green < 0.7 * red) & (blue < 0.35 * red)


def is_x_handle(red, green, blue):
    return (red > 225) & (green < 110) & (blue > 70) & (blue < 150)


def is_purple(red, green, blue):
    return (blue > green + 14) & (red > green + 4) & (blue > red + 6)


def numbers(page, *labels):
    return np.array([float(field(page, label).input_value()) for label in labels])


def drag(page, x, y, to_the_right):
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + to_the_right, y, steps=3)
    page.mouse.up()


def drag_x_arrow(page, to_the_right):
    """The one that is furthest to the right."""
    arrows = pixels_where(page, is_x_handle, at_least=4)
    x, y = np.median(arrows[arrows[:, 0] > arrows[:, 0].max() - 6], axis=0).tolist()
    drag(page, x, y, to_the_right)


def test_a_small_window_shows_the_arm_the_target_and_all_plots(page):
    wait_for_status(page, "Arrived")
    for matches, at_least in ((is_orange, 1500), (is_x_handle, 4)):
        across = pixels_where(page, matches, at_least)[:, 0] - CANVAS["x"]
        assert across.min() > 10 and across.max() < CANVAS["width"] - 10
    boxes = [chart.bounding_box() for chart in page.locator(".chart:visible").all()]
    assert len(boxes) == 4 and min(box["height"] for box in boxes) > 80
    assert boxes[-1]["y"] + boxes[-1]["height"] + 14 < page.viewport_size["height"]
    assert page.get_by_text("of the limit").count() >= 2
    assert not page.locator(".tabler-icon-share").count()


def test_a_click_on_a_ghost_takes_its_branch(page):
    chosen = page.get_by_role("button", name="✓")
    before, ghost = chosen.inner_text(), pixels_where(page, is_purple, at_least=200)
    # The ghost's pixel with the most others around it.
    sample = ghost[:: len(ghost) // 200]
    crowding = [(np.abs(ghost - place).max(axis=1) < 6).sum() for place in sample]
    page.mouse.move(*sample[np.argmax(crowding)].tolist())
    page.mouse.click(*sample[np.argmax(crowding)].tolist())
    wait_for_status(page, "picked")
    assert chosen.inner_text() != before
    page.get_by_role("button", name=before.removeprefix("✓ ")).click()
    wait_for_status(page, "Arrived")


def test_the_arm_follows_a_drag_and_another_profile_shows_all_of_it(page):
    before, status = numbers(page, "x", "y", "z"), page.get_by_role("status")
    earlier = status.inner_text()
    drag_x_arrow(page, -30)
    status.filter(has_text="Arrived", has_not_text=earlier[-6:]).wait_for()
    choose(page, "Profile", "constant_acceleration")
    page.get_by_text("Dashed: minimum_snap").first.wait_for()
    assert "unbounded" in page.locator(".caption:visible").last.inner_text()
    click(page, "Back to the tool")
    wait_for_status(page, "on the tool")
    moved = numbers(page, "x", "y", "z") - before
    assert np.linalg.norm(moved[:2]) > 0.05
    assert moved[2] == pytest.approx(0, abs=0.002)


def test_an_obstacle_is_added_dragged_from_inside_and_saved(page):
    page.get_by_role("tab", name="Obstacles").click()
    click(page, "Box")
    type_into(page, "x", "0.8")
    type_into(page, "y", "0.3")
    type_into(page, "z", "0.1")
    type_into(page, "dx", "0.6")  # so that it covers its own arrow
    pixels_where(page, is_x_handle, at_least=4, right_of=548)
    drag_x_arrow(page, -20)
    page.wait_for_function("x => x.value != 0.8", arg=field(page, "x").element_handle())
    with page.expect_download() as download:
        click(page, "Save the scene")
    SceneFile(download.value.path()).apply(scene := Scene(Arm.from_urdf("industrial_arm")))
    assert scene.pose_of("box_1")[:3, 3] == pytest.approx(numbers(page, "x", "y", "z"), abs=1e-3)
    assert scene.pose_of("box_1")[0, 3] < 0.77
    click(page, "Remove")
    page.get_by_role("tab", name="Target").click()


def test_numbers_count_as_they_are_typed_key_by_key(page):
    type_into(page, "y", "-0.25")
    type_into(page, "z", "0.45")
    for key in ("Backspace", "Backspace", "6"):
        page.keyboard.press(key, delay=60)
    type_into(page, "x", "3")
    wait_for_status(page, "Out of reach")
    assert page.get_by_role("button", name="Move", exact=True).is_disabled()
    type_into(page, "x", "0.5")
    type_into(page, "pitch", "-100")
    click(page, "Move")
    wait_for_status(page, "Arrived")
    click(page, "Back to the tool")
    wait_for_status(page, "on the tool")
    assert numbers(page, "x", "y", "z").tolist() == [0.5, -0.25, 0.6]
    assert numbers(page, "roll", "pitch").tolist() == [0, -80]  # the same turn as 180, -100
    type_into(page, "x", ",")
    page.get_by_text("x must be a number").wait_for()
    page.wait_for_function("x => x.value == 0.5", arg=field(page, "x").element_handle())


def test_a_program_is_loaded_and_scrubbed(page, tmp_path):
    (path := tmp_path / "job.yaml").write_text("version: 1\nsteps:\n- wait: 1\n- wait: 3")
    page.get_by_role("tab", name="Program").click()
    with page.expect_file_chooser() as chooser:
        click(page, "Load a program")
    chooser.value.set_files(path)
    wait_for_status(page, "0.00 of 4.00")
    thumb = page.get_by_role("slider").bounding_box()
    drag(page, thumb["x"] + 3, thumb["y"] + 3, 120)
    wait_for_status(page, "job.yaml:4: step 2")
    click(page, "Close")
    page.get_by_role("tab", name="Target").click()


def test_the_solver_and_the_servo_can_be_chosen(page):
    choose(page, "Solver", "ccd")
    wait_for_status(page, "ccd method")
    assert page.get_by_label("Goal", exact=True).first.input_value() == "position"
    page.get_by_label("Servo", exact=True).check()
    type_into(page, "z", "0.65")
    wait_for_status(page, "the arm follows the command")
