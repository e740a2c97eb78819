"""The page in headless Chromium, used with the mouse and the keyboard."""

import io

import numpy as np
import pytest
from matplotlib.image import imread
from support.browser import choose, opened, target_field, viewing, wait_for_status

CANVAS = {"x": 320, "y": 180, "width": 540, "height": 680}  # clear of panels and notices


@pytest.fixture(scope="module")
def page():
    with viewing("industrial_arm") as url, opened(url) as page:
        yield page


def pixels_where(page, matches, at_least=10):
    """Their places on the page, once the canvas has drawn them."""
    for _ in range(30):
        image = 255 * imread(io.BytesIO(page.screenshot(clip=CANVAS)))[..., :3]
        places = np.argwhere(matches(*image.T))
        if len(places) >= at_least:
            return places + np.array([CANVAS["x"], CANVAS["y"]])
        page.wait_for_timeout(300)
    raise AssertionError("no such pixels were drawn")


def is_orange(red, green, blue):
    return (red > 140) & (green > 0.35 * red) & (green < 0.7 * red) & (blue < 0.35 * red)


def is_x_handle(red, green, blue):
    return (red > 235) & (green < 80) & (blue > 70) & (blue < 130)


def is_purple(red, green, blue):
    return (blue > green + 14) & (red > green + 4) & (blue > red + 6)


def position(page):
    return np.array([float(target_field(page, index).input_value()) for index in range(3)])


def test_it_opens_on_the_arm_with_its_plots(page):
    wait_for_status(page, "Arrived")
    pixels_where(page, is_orange, at_least=3000)
    assert page.locator(".uplot:visible").count() == 4
    assert page.get_by_text("of the limit").count() >= 2
    assert not page.locator(".tabler-icon-share").count()


def test_a_click_on_a_ghost_takes_its_branch(page):
    chosen = page.get_by_role("button", name="✓")
    before, ghost = chosen.inner_text(), pixels_where(page, is_purple, at_least=500)
    # The ghost's pixel with the most others around it.
    sample = ghost[:: len(ghost) // 200]
    crowding = [(np.abs(ghost - place).max(axis=1) < 12).sum() for place in sample]
    page.mouse.move(*sample[np.argmax(crowding)].tolist())
    page.mouse.click(*sample[np.argmax(crowding)].tolist())
    wait_for_status(page, "Picked")
    assert chosen.inner_text() != before
    page.get_by_role("button", name=before.removeprefix("✓ ")).click()
    wait_for_status(page, "Arrived")


def test_the_arm_follows_a_drag(page):
    before, handle = position(page), pixels_where(page, is_x_handle)
    x, y = np.median(handle[handle[:, 0] > handle[:, 0].max() - 12], axis=0).tolist()
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x - 30, y, steps=3)
    page.mouse.up()
    wait_for_status(page, "ArrivedSolved")
    page.get_by_role("button", name="Back to the tool").click()
    wait_for_status(page, "on the tool")
    moved = position(page) - before
    assert np.linalg.norm(moved[:2]) > 0.02
    assert moved[2] == pytest.approx(0, abs=0.002)


def test_a_target_out_of_reach_is_told_in_words(page):
    target_field(page, 0).fill("3")
    wait_for_status(page, "Out of reach")
    assert page.get_by_role("button", name="Move").is_disabled()
    target_field(page, 0).fill("0.5")
    wait_for_status(page, "Arrived")


def test_typed_angles_count_as_typed_past_a_right_angle_of_pitch(page):
    for index, value in {2: 0.9, 4: -100, 5: 10}.items():
        before = page.get_by_role("status").inner_text()
        target_field(page, index).fill(str(value))
        page.get_by_role("status").filter(has_text="Arrived", has_not_text=before[-6:]).wait_for()
    page.get_by_role("button", name="Back to the tool").click()
    wait_for_status(page, "on the tool")
    angles = [float(target_field(page, index).input_value()) for index in (3, 4, 5)]
    assert angles == [0, -80, -170]  # the same turn as 180, -100, 10


def test_the_solver_and_the_profile_can_be_chosen(page):
    choose(page, "Solver", "ccd")
    wait_for_status(page, "ccd method")
    assert page.get_by_label("Goal", exact=True).first.input_value() == "position"
    target_field(page, 2).fill("0.6")
    wait_for_status(page, "Arrived")
    smooth = page.get_by_role("status").filter(has_text="Arrived").inner_text()
    choose(page, "Profile", "constant_acceleration")
    page.get_by_role("status").filter(has_text="took", has_not_text=smooth[-6:]).wait_for()


def test_the_servo_follows_a_typed_target(page):
    page.get_by_label("Servo", exact=True).check()
    target_field(page, 2).fill("0.65")
    wait_for_status(page, "the arm follows the command")
