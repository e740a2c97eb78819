<?xml version="1.0"?>
<!--
  The bundled cobot with a parallel gripper. grasp_point lies between the fingertips, with z along
  the fingers. gripper_joint is each finger's travel along y: 0 is closed.
-->
<robot name="cobot_with_gripper" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="../urdf/cobot.urdf"/>

  <xacro:macro name="block" params="name size centre mass material">
    <link name="${name}">
      <inertial>
        <origin xyz="${centre}"/>
        <mass value="${mass}"/>
        <inertia ixx="${mass / 1000}" ixy="0" ixz="0" iyy="${mass / 1000}" iyz="0" izz="${mass / 1000}"/>
      </inertial>
      <visual>
        <origin xyz="${centre}"/>
        <geometry><box size="${size}"/></geometry>
        <material name="${material}"/>
      </visual>
      <collision>
        <origin xyz="${centre}"/>
        <geometry><box size="${size}"/></geometry>
      </collision>
    </link>
  </xacro:macro>

  <xacro:block name="hand" size="0.04 0.1 0.05" centre="0 0 0.025" mass="0.5" material="graphite"/>
  <xacro:block name="left_finger" size="0.02 0.008 0.07" centre="0 0.0045 0.035" mass="0.03" material="steel"/>
  <xacro:block name="right_finger" size="0.02 0.008 0.07" centre="0 -0.0045 0.035" mass="0.03" material="steel"/>
  <link name="grasp_point"/>

  <joint name="hand_joint" type="fixed">
    <parent link="tool0"/>
    <child link="hand"/>
  </joint>

  <joint name="grasp_point_joint" type="fixed">
    <parent link="hand"/>
    <child link="grasp_point"/>
    <origin xyz="0 0 0.11"/>
  </joint>

  <joint name="gripper_joint" type="prismatic">
    <parent link="hand"/>
    <child link="left_finger"/>
    <origin xyz="0 0 0.05"/>
    <axis xyz="0 1 0"/>
    <limit lower="0" upper="0.04" velocity="0.1" effort="70"/>
  </joint>

  <joint name="right_finger_joint" type="prismatic">
    <parent link="hand"/>
    <child link="right_finger"/>
    <origin xyz="0 0 0.05"/>
    <axis xyz="0 -1 0"/>
    <limit lower="0" upper="0.04" velocity="0.1" effort="70"/>
    <mimic joint="gripper_joint"/>
  </joint>
</robot>
