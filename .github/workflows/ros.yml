name: ROS 2

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  colcon:
    name: ${{ matrix.distro }}
    runs-on: ubuntu-latest
    timeout-minutes: 60
    container: ros:${{ matrix.distro }}-ros-base
    strategy:
      fail-fast: false
      matrix:
        distro: [humble, jazzy, kilted]
    defaults:
      run:
        shell: bash
    env:
      ROBOTIC_ARM_IK_REQUIRE_ROS: "1"
    steps:
      - uses: actions/checkout@v4
        with:
          path: src/robotic_arm_ik

      - name: Install the dependencies
        env:
          DEBIAN_FRONTEND: noninteractive
        run: |
          apt-get update
          rosdep update --rosdistro "$ROS_DISTRO"
          rosdep install --from-paths src --ignore-src --default-yes

      - name: colcon build
        run: |
          # shellcheck source=/dev/null
          source "/opt/ros/$ROS_DISTRO/setup.bash"
          colcon build --symlink-install

      # With the links above, the tests find the kernels that this compiles.
      - name: robotic-arm-ik setup
        run: |
          # shellcheck source=/dev/null
          source install/setup.bash
          robotic-arm-ik setup

      - name: colcon test
        run: |
          # shellcheck source=/dev/null
          source install/setup.bash
          colcon test --event-handlers console_direct+ --return-code-on-test-failure
          colcon test-result --verbose
