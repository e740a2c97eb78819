"""Draws the README's animation from a planned program: `python -m docs.make_animation`."""

import math
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from trimesh.remesh import subdivide_to_size

from robotic_arm_ik import Arm, Planner, lie
from robotic_arm_ik.collision import Box, Scene
from robotic_arm_ik.planning import MoveJ, StayInside
from robotic_arm_ik.programs import Add, Pick, Place, Program, plan_program
from robotic_arm_ik.view.drawing.surfaces import Surface, link_surfaces, of_shape
from robotic_arm_ik.view.timeline import PlannedProgram

DOCS = Path(__file__).parent
SIZE, OVERSAMPLING, PERIOD = (480, 330), 2, 0.06  # pixels; s between frames
PIXELS_PER_METRE, ORIGIN = 320, (0.53, 0.66)  # where the base is, as shares of the picture
VIEW = lie.pose(rpy=(math.radians(66), 0, math.radians(105)))[:3, :3]  # right, up, to the viewer
LIGHT = VIEW @ np.array([-0.35, 0.55, 0.76])
COLORS = {"wall": (150, 185, 165), "block": (235, 120, 30)}


def planned_job(arm):
    """The block goes over the wall and back, so that the animation is a loop."""
    scene = Scene(arm)
    scene.set_floor(0.0)
    scene.add("wall", Box((0.35, 0.04, 0.3)), lie.pose((0.525, 0, 0.15)))
    right, left = (lie.pose((0.45, y, 0.025)) for y in (-0.3, 0.3))
    planner = Planner(arm, scene)
    above = right @ lie.pose((0, 0, 0.05), rpy=(math.pi, 0, math.pi))
    start = planner.solver.solve(above, seed=[-0.6, 0.6, 0, 1.6, 0, 0.9, 0]).q
    steps = [Add("block", Box((0.05, 0.05, 0.05)), right)]
    near = [StayInside(Box((0.2, 0.8, 0.45)), lie.pose((0.45, 0, 0.225)))]
    for goal in (left, right):
        steps.append(Pick("block", speed=0.3))
        steps.append(Place("block", goal, speed=0.3, upright=True, constraints=near))
    steps.append(MoveJ(start))
    plan = plan_program(planner, steps, start)
    assert plan.success, plan.message
    return PlannedProgram(Program(steps), plan, scene, "")


def fine(surface, color=None):
    """Small triangles can be drawn from back to front."""
    vertices, faces = subdivide_to_size(surface.vertices, surface.faces, 0.03)
    return Surface(vertices, faces, color or surface.color)


def pixels(points):
    size = OVERSAMPLING * np.array(SIZE)
    return ORIGIN * size + (points @ VIEW)[..., :2] * (1, -1) * PIXELS_PER_METRE * OVERSAMPLING


def draw(surfaces, trail):
    picture = Image.new("RGB", tuple(OVERSAMPLING * np.array(SIZE)), "white")
    pen = ImageDraw.Draw(picture)
    for at in np.arange(-2, 2, 0.2):
        for ends in ([[at, -2, 0], [at, 2, 0]], [[-2, at, 0], [2, at, 0]]):
            pen.line(pixels(np.array(ends)).ravel().tolist(), (228, 231, 236), OVERSAMPLING)
    triangles = np.vstack([surface.vertices[surface.faces] for surface in surfaces])
    colors = np.vstack([np.tile(surface.color, (len(surface.faces), 1)) for surface in surfaces])
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12
    shades = (colors * (0.55 + 0.45 * (normals @ LIGHT).clip(0, 1))[:, None]).astype(int)
    order = np.argsort(triangles.mean(axis=1) @ VIEW[:, 2])
    order = order[normals[order] @ VIEW[:, 2] > 0]
    corners = pixels(triangles[order]).reshape(-1, 6).tolist()
    for triangle, shade in zip(corners, shades[order].tolist()):
        pen.polygon(triangle, tuple(shade))
    pen.line(pixels(trail).ravel().tolist(), (235, 120, 30), 2 * OVERSAMPLING, "curve")
    return picture.reduce(OVERSAMPLING)


def main():
    arm = Arm.from_urdf(DOCS.parent / "examples/cobot_with_gripper.urdf.xacro", tip="grasp_point")
    job = planned_job(arm)
    links = {link: list(map(fine, parts)) for link, parts in link_surfaces(arm)[0].items()}
    shapes = {n: fine(of_shape(job.frame(0).objects[n].shape), c) for n, c in COLORS.items()}
    pictures = []
    for time in np.arange(0, job.duration, 1.5 * PERIOD):
        positions, objects = job.frame(time)
        poses = arm.robot.link_poses(positions)
        surfaces = [s.placed(poses[link], s.color) for link, parts in links.items() for s in parts]
        for name, shape in shapes.items():
            pose = poses[objects[name].frame] @ objects[name].pose
            surfaces.append(shape.placed(pose, shape.color))
        trail = arm.fk(job.trajectory(np.linspace(time - 1.0, time, 40)))[:, :3, 3]
        pictures.append(draw(surfaces, trail))
    palette = pictures[len(pictures) // 3].quantize(96)
    first, *rest = (p.quantize(palette=palette, dither=Image.Dither.NONE) for p in pictures)
    path = DOCS / "images/pick-and-place.gif"
    first.save(path, save_all=True, append_images=rest, duration=1000 * PERIOD, loop=0)


if __name__ == "__main__":
    main()
