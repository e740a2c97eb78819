<?xml version="1.0"?>
<!--
  A 7-joint cobot with a spherical shoulder and wrist, reaching 0.8 m to the wrist's centre. At zero
  it points straight up. tool0 is on the flange, z outwards.
-->
<robot name="cobot">
  <material name="graphite"><color rgba="0.2 0.22 0.25 1"/></material>
  <material name="steel"><color rgba="0.66 0.69 0.73 1"/></material>
  <material name="shell"><color rgba="0.93 0.93 0.91 1"/></material>
  <material name="blue"><color rgba="0.15 0.45 0.85 1"/></material>

  <link name="base_link">
    <inertial>
      <origin xyz="0 0 0.0678"/>
      <mass value="4"/>
      <inertia ixx="0.0146" ixy="0" ixz="0" iyy="0.0146" iyz="0" izz="0.0126"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.01"/>
      <geometry><cylinder radius="0.1" length="0.02"/></geometry>
      <material name="graphite"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.085"/>
      <geometry><cylinder radius="0.072" length="0.13"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.01"/>
      <geometry><cylinder radius="0.1" length="0.02"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.085"/>
      <geometry><cylinder radius="0.072" length="0.13"/></geometry>
    </collision>
  </link>

  <joint name="joint_1" type="revolute">
    <parent link="base_link"/>
    <child link="link_1"/>
    <origin xyz="0 0 0.15"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.96" upper="2.96" velocity="1.7" acceleration="6" effort="150"/>
  </joint>

  <link name="link_1">
    <inertial>
      <origin xyz="0 0 0.1506"/>
      <mass value="3.5"/>
      <inertia ixx="0.0188" ixy="0" ixz="0" iyy="0.0178" iyz="0" izz="0.00829"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.007"/>
      <geometry><cylinder radius="0.074" length="0.014"/></geometry>
      <material name="blue"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.095"/>
      <geometry><cylinder radius="0.064" length="0.19"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.19"/>
      <geometry><sphere radius="0.08"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.19" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.052" length="0.154"/></geometry>
      <material name="blue"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.19" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.04" length="0.164"/></geometry>
      <material name="graphite"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.095"/>
      <geometry><cylinder radius="0.064" length="0.19"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.19"/>
      <geometry><sphere radius="0.08"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.19" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.052" length="0.154"/></geometry>
    </collision>
  </link>

  <joint name="joint_2" type="revolute">
    <parent link="link_1"/>
    <child link="link_2"/>
    <origin xyz="0 0 0.19"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.09" upper="2.09" velocity="1.7" acceleration="6" effort="150"/>
  </joint>

  <link name="link_2">
    <inertial>
      <origin xyz="0 0 0.105"/>
      <mass value="3.2"/>
      <inertia ixx="0.0145" ixy="0" ixz="0" iyy="0.0145" iyz="0" izz="0.00538"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.105"/>
      <geometry><cylinder radius="0.058" length="0.21"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.105"/>
      <geometry><cylinder radius="0.058" length="0.21"/></geometry>
    </collision>
  </link>

  <joint name="joint_3" type="revolute">
    <parent link="link_2"/>
    <child link="link_3"/>
    <origin xyz="0 0 0.21"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.96" upper="2.96" velocity="1.9" acceleration="8" effort="90"/>
  </joint>

  <link name="link_3">
    <inertial>
      <origin xyz="0 0 0.1603"/>
      <mass value="2.8"/>
      <inertia ixx="0.0164" ixy="0" ixz="0" iyy="0.0159" iyz="0" izz="0.00486"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.007"/>
      <geometry><cylinder radius="0.06" length="0.014"/></geometry>
      <material name="blue"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.105"/>
      <geometry><cylinder radius="0.055" length="0.21"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.21"/>
      <geometry><sphere radius="0.069"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.21" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.045" length="0.133"/></geometry>
      <material name="blue"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.21" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.034" length="0.142"/></geometry>
      <material name="graphite"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.105"/>
      <geometry><cylinder radius="0.055" length="0.21"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.21"/>
      <geometry><sphere radius="0.069"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.21" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.045" length="0.133"/></geometry>
    </collision>
  </link>

  <joint name="joint_4" type="revolute">
    <parent link="link_3"/>
    <child link="link_4"/>
    <origin xyz="0 0 0.21"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.4" upper="2.4" velocity="1.9" acceleration="8" effort="90"/>
  </joint>

  <link name="link_4">
    <inertial>
      <origin xyz="0 0 0.095"/>
      <mass value="2.3"/>
      <inertia ixx="0.00836" ixy="0" ixz="0" iyy="0.00836" iyz="0" izz="0.00288"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.095"/>
      <geometry><cylinder radius="0.05" length="0.19"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.095"/>
      <geometry><cylinder radius="0.05" length="0.19"/></geometry>
    </collision>
  </link>

  <joint name="joint_5" type="revolute">
    <parent link="link_4"/>
    <child link="link_5"/>
    <origin xyz="0 0 0.19"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.96" upper="2.96" velocity="2.4" acceleration="12" effort="40"/>
  </joint>

  <link name="link_5">
    <inertial>
      <origin xyz="0 0 0.1443"/>
      <mass value="1.7"/>
      <inertia ixx="0.00785" ixy="0" ixz="0" iyy="0.00762" iyz="0" izz="0.00196"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.007"/>
      <geometry><cylinder radius="0.052" length="0.014"/></geometry>
      <material name="blue"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.095"/>
      <geometry><cylinder radius="0.044" length="0.19"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.19"/>
      <geometry><sphere radius="0.057"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.19" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.037" length="0.11"/></geometry>
      <material name="blue"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.19" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.028" length="0.118"/></geometry>
      <material name="graphite"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.095"/>
      <geometry><cylinder radius="0.044" length="0.19"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.19"/>
      <geometry><sphere radius="0.057"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.19" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.037" length="0.11"/></geometry>
    </collision>
  </link>

  <joint name="joint_6" type="revolute">
    <parent link="link_5"/>
    <child link="link_6"/>
    <origin xyz="0 0 0.19"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.09" upper="2.09" velocity="3" acceleration="15" effort="30"/>
  </joint>

  <link name="link_6">
    <inertial>
      <origin xyz="0 0 0.05"/>
      <mass value="1.1"/>
      <inertia ixx="0.00136" ixy="0" ixz="0" iyy="0.00136" iyz="0" izz="0.00088"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.05"/>
      <geometry><cylinder radius="0.04" length="0.1"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.05"/>
      <geometry><cylinder radius="0.04" length="0.1"/></geometry>
    </collision>
  </link>

  <joint name="joint_7" type="revolute">
    <parent link="link_6"/>
    <child link="link_7"/>
    <origin xyz="0 0 0.1"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3.05" upper="3.05" velocity="3" acceleration="15" effort="20"/>
  </joint>

  <link name="link_7">
    <inertial>
      <origin xyz="0 0 0.0114"/>
      <mass value="0.3"/>
      <inertia ixx="0.000122" ixy="0" ixz="0" iyy="0.000122" iyz="0" izz="0.000211"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.006"/>
      <geometry><cylinder radius="0.041" length="0.012"/></geometry>
      <material name="blue"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.019"/>
      <geometry><cylinder radius="0.032" length="0.014"/></geometry>
      <material name="steel"/>
    </visual>
    <visual>
      <origin xyz="-0.032 0 0.019"/>
      <geometry><box size="0.004 0.008 0.01"/></geometry>
      <material name="graphite"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.006"/>
      <geometry><cylinder radius="0.041" length="0.012"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.019"/>
      <geometry><cylinder radius="0.032" length="0.014"/></geometry>
    </collision>
  </link>

  <joint name="tool0_joint" type="fixed">
    <parent link="link_7"/>
    <child link="tool0"/>
    <origin xyz="0 0 0.026" rpy="0 0 3.141592653589793"/>
  </joint>

  <link name="tool0"/>
</robot>
