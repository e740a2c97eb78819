"""A small URDF to vary: one element a line, so that errors can be checked for their line."""

import numpy as np

URDF = """<?xml version="1.0"?>
<robot name="little">
<link name="base"/>
<link name="upper"><collision><geometry><box size="0.1 0.1 0.3"/></geometry></collision></link>
<link name="lower"><inertial><mass value="1.5"/><inertia ixx="1" iyy="1" izz="1"/></inertial></link>
<link name="slider"/>
<link name="tool0"/>
<link name="finger"/>
<joint name="shoulder" type="continuous"><parent link="base"/><child link="upper"/>
  <origin xyz="0 0 0" rpy="0 0 0"/>
  <axis xyz="0 0 1"/>
  <limit effort="1" velocity="2" acceleration="4"/>
</joint>
<joint name="elbow" type="revolute"><parent link="upper"/><child link="lower"/>
  <origin xyz="0.1 0 0.3" rpy="0 0.5 0"/>
  <axis xyz="1 0 0"/>
  <limit effort="1" lower="-1.5" upper="2.5" velocity="3" acceleration="5"/>
</joint>
<joint name="slide" type="prismatic"><parent link="lower"/><child link="slider"/>
  <origin xyz="0 0.2 0"/>
  <axis xyz="0 0.6 0.8"/>
  <limit effort="1" lower="0" upper="0.4" velocity="0.5" acceleration="6"/>
</joint>
<joint name="flange" type="fixed"><parent link="slider"/><child link="tool0"/>
  <origin xyz="0 0 0.05"/>
</joint>
<joint name="grip" type="revolute"><parent link="slider"/><child link="finger"/>
  <axis xyz="0 1 0"/>
  <limit effort="1" lower="0" upper="0.8" velocity="1"/>
</joint>
</robot>
"""


def changed(*old_and_new, text=URDF):
    for old, new in zip(old_and_new[::2], old_and_new[1::2]):
        assert old in text
        text = text.replace(old, new)
    return text


def fingerprint(arm):
    """The numbers that two equal arms share."""
    q = np.linspace(0.1, 0.3, arm.dof)
    parts = (arm.fk(q), arm.jacobian(q), *vars(arm.limits).values())
    return np.concatenate([part.ravel() for part in parts])
