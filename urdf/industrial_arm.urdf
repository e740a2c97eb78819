<?xml version="1.0"?>
<!--
  A 6-joint industrial arm with a spherical wrist, reaching 0.94 m to the wrist's centre. At zero
  the upper arm is vertical and the forearm points along x. tool0 is on the flange, z outwards.
-->
<robot name="industrial_arm">
  <material name="graphite"><color rgba="0.2 0.22 0.25 1"/></material>
  <material name="steel"><color rgba="0.66 0.69 0.73 1"/></material>
  <material name="orange"><color rgba="0.96 0.5 0.1 1"/></material>

  <link name="base_link">
    <inertial>
      <origin xyz="0 0 0.08"/>
      <mass value="14"/>
      <inertia ixx="0.0971" ixy="0" ixz="0" iyy="0.0971" iyz="0" izz="0.109"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.0125"/>
      <geometry><box size="0.28 0.28 0.025"/></geometry>
      <material name="graphite"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.1025"/>
      <geometry><cylinder radius="0.11" length="0.155"/></geometry>
      <material name="graphite"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.174"/>
      <geometry><cylinder radius="0.114" length="0.012"/></geometry>
      <material name="steel"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.0125"/>
      <geometry><box size="0.28 0.28 0.025"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.1025"/>
      <geometry><cylinder radius="0.11" length="0.155"/></geometry>
    </collision>
  </link>

  <joint name="joint_1" type="revolute">
    <parent link="base_link"/>
    <child link="link_1"/>
    <origin xyz="0 0 0.18"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.97" upper="2.97" velocity="3.5" acceleration="10" effort="250"/>
  </joint>

  <link name="link_1">
    <inertial>
      <origin xyz="0.0353 0 0.1687"/>
      <mass value="11"/>
      <inertia ixx="0.105" ixy="0" ixz="-0.0145" iyy="0.1" iyz="0" izz="0.0604"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.035"/>
      <geometry><cylinder radius="0.11" length="0.07"/></geometry>
      <material name="orange"/>
    </visual>
    <visual>
      <origin xyz="0.025 0 0.14"/>
      <geometry><box size="0.15 0.16 0.16"/></geometry>
      <material name="orange"/>
    </visual>
    <visual>
      <origin xyz="0.05 0 0.22" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.1" length="0.19"/></geometry>
      <material name="orange"/>
    </visual>
    <visual>
      <origin xyz="0.05 0 0.22" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.068" length="0.214"/></geometry>
      <material name="graphite"/>
    </visual>
    <visual>
      <origin xyz="0.05 0 0.22" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.03" length="0.222"/></geometry>
      <material name="steel"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.035"/>
      <geometry><cylinder radius="0.11" length="0.07"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.025 0 0.14"/>
      <geometry><box size="0.15 0.16 0.16"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.05 0 0.22" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.1" length="0.19"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.05 0 0.22" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.068" length="0.214"/></geometry>
    </collision>
  </link>

  <joint name="joint_2" type="revolute">
    <parent link="link_1"/>
    <child link="link_2"/>
    <origin xyz="0.05 0 0.22"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.75" upper="2.1" velocity="3" acceleration="8" effort="300"/>
  </joint>

  <link name="link_2">
    <inertial>
      <origin xyz="0 0 0.3208"/>
      <mass value="9"/>
      <inertia ixx="0.217" ixy="0" ixz="0" iyy="0.212" iyz="0" izz="0.0228"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.225"/>
      <geometry><box size="0.1 0.12 0.45"/></geometry>
      <material name="orange"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.235"/>
      <geometry><box size="0.04 0.124 0.22"/></geometry>
      <material name="graphite"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.45" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.075" length="0.15"/></geometry>
      <material name="orange"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.45" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.05" length="0.172"/></geometry>
      <material name="graphite"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.45" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.022" length="0.18"/></geometry>
      <material name="steel"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.225"/>
      <geometry><box size="0.1 0.12 0.45"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.45" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.075" length="0.15"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.45" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.05" length="0.172"/></geometry>
    </collision>
  </link>

  <joint name="joint_3" type="revolute">
    <parent link="link_2"/>
    <child link="link_3"/>
    <origin xyz="0 0 0.45"/>
    <axis xyz="0 1 0"/>
    <limit lower="-3.3" upper="1.1" velocity="3.5" acceleration="10" effort="150"/>
  </joint>

  <link name="link_3">
    <inertial>
      <origin xyz="0.0147 0 0.04"/>
      <mass value="6"/>
      <inertia ixx="0.0103" ixy="0" ixz="0" iyy="0.0377" iyz="0" izz="0.0377"/>
    </inertial>
    <visual>
      <origin xyz="0.03 0 0.04" rpy="0 1.5707963267948966 0"/>
      <geometry><cylinder radius="0.06" length="0.22"/></geometry>
      <material name="orange"/>
    </visual>
    <visual>
      <origin xyz="-0.105 0 0.04" rpy="0 1.5707963267948966 0"/>
      <geometry><cylinder radius="0.045" length="0.05"/></geometry>
      <material name="graphite"/>
    </visual>
    <collision>
      <origin xyz="0.03 0 0.04" rpy="0 1.5707963267948966 0"/>
      <geometry><cylinder radius="0.06" length="0.22"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.105 0 0.04" rpy="0 1.5707963267948966 0"/>
      <geometry><cylinder radius="0.045" length="0.05"/></geometry>
    </collision>
  </link>

  <joint name="joint_4" type="revolute">
    <parent link="link_3"/>
    <child link="link_4"/>
    <origin xyz="0.14 0 0.04"/>
    <axis xyz="1 0 0"/>
    <limit lower="-3.3" upper="3.3" velocity="5" acceleration="20" effort="40"/>
  </joint>

  <link name="link_4">
    <inertial>
      <origin xyz="0.1716 0 0"/>
      <mass value="3"/>
      <inertia ixx="0.00302" ixy="0" ixz="0" iyy="0.034" iyz="0" izz="0.0341"/>
    </inertial>
    <visual>
      <origin xyz="0.01 0 0" rpy="0 1.5707963267948966 0"/>
      <geometry><cylinder radius="0.052" length="0.02"/></geometry>
      <material name="graphite"/>
    </visual>
    <visual>
      <origin xyz="0.095 0 0" rpy="0 1.5707963267948966 0"/>
      <geometry><cylinder radius="0.046" length="0.15"/></geometry>
      <material name="orange"/>
    </visual>
    <visual>
      <origin xyz="0.235 0 0" rpy="0 1.5707963267948966 0"/>
      <geometry><cylinder radius="0.036" length="0.13"/></geometry>
      <material name="orange"/>
    </visual>
    <visual>
      <origin xyz="0.3 0 0" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.044" length="0.09"/></geometry>
      <material name="orange"/>
    </visual>
    <visual>
      <origin xyz="0.3 0 0" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.028" length="0.1"/></geometry>
      <material name="graphite"/>
    </visual>
    <collision>
      <origin xyz="0.01 0 0" rpy="0 1.5707963267948966 0"/>
      <geometry><cylinder radius="0.052" length="0.02"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.095 0 0" rpy="0 1.5707963267948966 0"/>
      <geometry><cylinder radius="0.046" length="0.15"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.235 0 0" rpy="0 1.5707963267948966 0"/>
      <geometry><cylinder radius="0.036" length="0.13"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.3 0 0" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.044" length="0.09"/></geometry>
    </collision>
  </link>

  <joint name="joint_5" type="revolute">
    <parent link="link_4"/>
    <child link="link_5"/>
    <origin xyz="0.3 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.1" upper="2.1" velocity="5" acceleration="20" effort="30"/>
  </joint>

  <link name="link_5">
    <inertial>
      <origin xyz="0.0425 0 0"/>
      <mass value="0.8"/>
      <inertia ixx="0.00036" ixy="0" ixz="0" iyy="0.000662" iyz="0" izz="0.000662"/>
    </inertial>
    <visual>
      <origin xyz="0.0425 0 0" rpy="0 1.5707963267948966 0"/>
      <geometry><cylinder radius="0.03" length="0.085"/></geometry>
      <material name="graphite"/>
    </visual>
    <collision>
      <origin xyz="0.0425 0 0" rpy="0 1.5707963267948966 0"/>
      <geometry><cylinder radius="0.03" length="0.085"/></geometry>
    </collision>
  </link>

  <joint name="joint_6" type="revolute">
    <parent link="link_5"/>
    <child link="link_6"/>
    <origin xyz="0.085 0 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-6.1" upper="6.1" velocity="7" acceleration="30" effort="20"/>
  </joint>

  <link name="link_6">
    <inertial>
      <origin xyz="0.0075 0 0"/>
      <mass value="0.2"/>
      <inertia ixx="0.000109" ixy="0" ixz="0" iyy="5.82e-05" iyz="0" izz="5.82e-05"/>
    </inertial>
    <visual>
      <origin xyz="0.0075 0 0" rpy="0 1.5707963267948966 0"/>
      <geometry><cylinder radius="0.033" length="0.015"/></geometry>
      <material name="steel"/>
    </visual>
    <visual>
      <origin xyz="0.0075 0 0.033"/>
      <geometry><box size="0.012 0.008 0.004"/></geometry>
      <material name="orange"/>
    </visual>
    <collision>
      <origin xyz="0.0075 0 0" rpy="0 1.5707963267948966 0"/>
      <geometry><cylinder radius="0.033" length="0.015"/></geometry>
    </collision>
  </link>

  <joint name="tool0_joint" type="fixed">
    <parent link="link_6"/>
    <child link="tool0"/>
    <origin xyz="0.015 0 0" rpy="3.141592653589793 -1.5707963267948966 0"/>
  </joint>

  <link name="tool0"/>
</robot>
