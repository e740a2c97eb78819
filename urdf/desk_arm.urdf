<?xml version="1.0"?>
<!--
  A 4-joint desk arm: a yaw and three pitch joints, reaching 0.46 m to the wrist. The gripper sits
  25 mm to the left of the arm's plane. tool0 lies between the fingertips, with z along the fingers.
  Pointing straight down, it covers a chessboard of 35 mm squares centred at x = 0.26 m, from the
  table (z = 0) to 80 mm above it. gripper_joint is each finger's travel: 0 is closed.
-->
<robot name="desk_arm">
  <material name="graphite"><color rgba="0.2 0.22 0.25 1"/></material>
  <material name="steel"><color rgba="0.66 0.69 0.73 1"/></material>
  <material name="shell"><color rgba="0.93 0.93 0.91 1"/></material>
  <material name="teal"><color rgba="0.05 0.6 0.6 1"/></material>

  <link name="base_link">
    <inertial>
      <origin xyz="0 0 0.0221"/>
      <mass value="1.2"/>
      <inertia ixx="0.00143" ixy="0" ixz="0" iyy="0.00143" iyz="0" izz="0.00231"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.005"/>
      <geometry><cylinder radius="0.075" length="0.01"/></geometry>
      <material name="graphite"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.03"/>
      <geometry><cylinder radius="0.055" length="0.04"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.005"/>
      <geometry><cylinder radius="0.075" length="0.01"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.03"/>
      <geometry><cylinder radius="0.055" length="0.04"/></geometry>
    </collision>
  </link>

  <joint name="base_yaw" type="revolute">
    <parent link="base_link"/>
    <child link="turret"/>
    <origin xyz="0 0 0.05"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.9" upper="2.9" velocity="2.5" acceleration="8" effort="6"/>
  </joint>

  <link name="turret">
    <inertial>
      <origin xyz="0 0 0.0467"/>
      <mass value="0.35"/>
      <inertia ixx="0.000416" ixy="0" ixz="0" iyy="0.000393" iyz="0" izz="0.000242"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.006"/>
      <geometry><cylinder radius="0.05" length="0.012"/></geometry>
      <material name="teal"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.04"/>
      <geometry><box size="0.05 0.056 0.06"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.07" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.032" length="0.066"/></geometry>
      <material name="graphite"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.07" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.02" length="0.072"/></geometry>
      <material name="teal"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.006"/>
      <geometry><cylinder radius="0.05" length="0.012"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.04"/>
      <geometry><box size="0.05 0.056 0.06"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.07" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.032" length="0.066"/></geometry>
    </collision>
  </link>

  <joint name="shoulder" type="revolute">
    <parent link="turret"/>
    <child link="upper_arm"/>
    <origin xyz="0 0 0.07"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.5" upper="1.75" velocity="2" acceleration="6" effort="10"/>
  </joint>

  <link name="upper_arm">
    <inertial>
      <origin xyz="0 0 0.1533"/>
      <mass value="0.3"/>
      <inertia ixx="0.00197" ixy="0" ixz="0" iyy="0.00196" iyz="0" izz="8.28e-05"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.12"/>
      <geometry><box size="0.034 0.038 0.24"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.12"/>
      <geometry><box size="0.012 0.04 0.14"/></geometry>
      <material name="teal"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.24" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.026" length="0.056"/></geometry>
      <material name="graphite"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.24" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.016" length="0.062"/></geometry>
      <material name="teal"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.12"/>
      <geometry><box size="0.034 0.038 0.24"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.24" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.026" length="0.056"/></geometry>
    </collision>
  </link>

  <joint name="elbow" type="revolute">
    <parent link="upper_arm"/>
    <child link="forearm"/>
    <origin xyz="0 0 0.24"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.6" upper="1.25" velocity="2.5" acceleration="8" effort="6"/>
  </joint>

  <link name="forearm">
    <inertial>
      <origin xyz="0.1377 0 0"/>
      <mass value="0.22"/>
      <inertia ixx="3.69e-05" ixy="0" ixz="0" iyy="0.00119" iyz="0" izz="0.00119"/>
    </inertial>
    <visual>
      <origin xyz="0.11 0 0"/>
      <geometry><box size="0.22 0.03 0.026"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0.11 0 0"/>
      <geometry><box size="0.13 0.032 0.009"/></geometry>
      <material name="teal"/>
    </visual>
    <visual>
      <origin xyz="0.22 0 0" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.02" length="0.046"/></geometry>
      <material name="graphite"/>
    </visual>
    <visual>
      <origin xyz="0.22 0 0" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.012" length="0.052"/></geometry>
      <material name="teal"/>
    </visual>
    <collision>
      <origin xyz="0.11 0 0"/>
      <geometry><box size="0.22 0.03 0.026"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.22 0 0" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.02" length="0.046"/></geometry>
    </collision>
  </link>

  <joint name="wrist" type="revolute">
    <parent link="forearm"/>
    <child link="hand"/>
    <origin xyz="0.22 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2" upper="2" velocity="3" acceleration="12" effort="2"/>
  </joint>

  <link name="hand">
    <inertial>
      <origin xyz="0.0413 0.0149 0"/>
      <mass value="0.12"/>
      <inertia ixx="5.89e-05" ixy="-1.71e-05" ixz="0" iyy="3.96e-05" iyz="0" izz="8.55e-05"/>
    </inertial>
    <visual>
      <origin xyz="0.02 0 0"/>
      <geometry><box size="0.04 0.026 0.022"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0.049 0.021 0"/>
      <geometry><box size="0.022 0.076 0.028"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0.063 0.025 0"/>
      <geometry><box size="0.006 0.06 0.016"/></geometry>
      <material name="graphite"/>
    </visual>
    <collision>
      <origin xyz="0.02 0 0"/>
      <geometry><box size="0.04 0.026 0.022"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.049 0.021 0"/>
      <geometry><box size="0.022 0.076 0.028"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.063 0.025 0"/>
      <geometry><box size="0.006 0.06 0.016"/></geometry>
    </collision>
  </link>

  <joint name="tool0_joint" type="fixed">
    <parent link="hand"/>
    <child link="tool0"/>
    <origin xyz="0.12 0.025 0" rpy="3.141592653589793 -1.5707963267948966 0"/>
  </joint>

  <link name="tool0"/>

  <joint name="gripper_joint" type="prismatic">
    <parent link="hand"/>
    <child link="left_finger"/>
    <origin xyz="0.066 0.025 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="0" upper="0.018" velocity="0.05" acceleration="0.5" effort="15"/>
  </joint>

  <link name="left_finger">
    <inertial>
      <origin xyz="0.0206 0.0042 0"/>
      <mass value="0.01"/>
      <inertia ixx="1.9e-07" ixy="1.69e-07" ixz="0" iyy="2.7e-06" iyz="0" izz="2.64e-06"/>
    </inertial>
    <visual>
      <origin xyz="0.007 0.0055 0"/>
      <geometry><box size="0.014 0.01 0.014"/></geometry>
      <material name="teal"/>
    </visual>
    <visual>
      <origin xyz="0.034 0.003 0"/>
      <geometry><box size="0.04 0.005 0.01"/></geometry>
      <material name="steel"/>
    </visual>
    <collision>
      <origin xyz="0.007 0.0055 0"/>
      <geometry><box size="0.014 0.01 0.014"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.034 0.003 0"/>
      <geometry><box size="0.04 0.005 0.01"/></geometry>
    </collision>
  </link>

  <joint name="gripper_mimic_joint" type="prismatic">
    <parent link="hand"/>
    <child link="right_finger"/>
    <origin xyz="0.066 0.025 0"/>
    <axis xyz="0 -1 0"/>
    <limit lower="0" upper="0.018" velocity="0.05" acceleration="0.5" effort="15"/>
    <mimic joint="gripper_joint"/>
  </joint>

  <link name="right_finger">
    <inertial>
      <origin xyz="0.0206 -0.0042 0"/>
      <mass value="0.01"/>
      <inertia ixx="1.9e-07" ixy="-1.69e-07" ixz="0" iyy="2.7e-06" iyz="0" izz="2.64e-06"/>
    </inertial>
    <visual>
      <origin xyz="0.007 -0.0055 0"/>
      <geometry><box size="0.014 0.01 0.014"/></geometry>
      <material name="teal"/>
    </visual>
    <visual>
      <origin xyz="0.034 -0.003 0"/>
      <geometry><box size="0.04 0.005 0.01"/></geometry>
      <material name="steel"/>
    </visual>
    <collision>
      <origin xyz="0.007 -0.0055 0"/>
      <geometry><box size="0.014 0.01 0.014"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.034 -0.003 0"/>
      <geometry><box size="0.04 0.005 0.01"/></geometry>
    </collision>
  </link>
</robot>
