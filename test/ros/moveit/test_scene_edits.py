"""Edits that need no running bridge."""

import numpy as np
import pytest

pytest.importorskip("moveit_msgs")

from moveit_msgs.msg import AttachedCollisionObject, CollisionObject
from support.arms import load

from robotic_arm_ik.collision import Scene, Sphere
from robotic_arm_ik.ros.moveit.scene.state import SceneState
from robotic_arm_ik.ros.moveit.scene_server.edits import SceneEdit


def test_an_object_keeps_its_mass_when_it_is_attached_and_detached():
    arm = load("industrial_arm")
    scene = Scene(arm)
    scene.add("casting", Sphere(0.05), payload=4.0)
    state = SceneState(arm.robot, dict(zip(arm.joint_names, arm.home)), scene, np.eye(4))
    for operation, is_held in (CollisionObject.ADD, True), (CollisionObject.REMOVE, False):
        casting = CollisionObject(id="casting", operation=operation)
        message = AttachedCollisionObject(link_name=arm.tip, object=casting)
        SceneEdit(None, state).attached_object(message)
        assert scene.objects["casting"].held == is_held
        assert scene.objects["casting"].payload.mass == 4.0
