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
          apt-get install --yes python3-charset-normalizer
          rosdep update --rosdistro "$ROS_DISTRO"
          rosdep install --from-paths src --ignore-src --default-yes

      # As in docs/install.md. Humble gets its Numba from rosdep.
      - name: Add Numba beside the system's NumPy
        if: matrix.distro != 'humble'
        run: |
          apt-get install --yes python3-venv
          python3 -m venv --system-site-packages .venv
          numpy=$(python3 -c 'import numpy; print(numpy.__version__)')
          .venv/bin/pip install numba trimesh pycollada "coverage>=7.6.1" "numpy==$numpy"
          echo "$PWD/.venv/bin" >> "$GITHUB_PATH"

      - name: colcon build
        run: |
          # shellcheck source=/dev/null
          source "/opt/ros/$ROS_DISTRO/setup.bash"
          python3 -m colcon build

      - name: colcon test
        run: |
          # shellcheck source=/dev/null
          source install/setup.bash
          python3 -m colcon test --event-handlers console_direct+ --return-code-on-test-failure
          python3 -m colcon test-result --verbose
