"""Times a move through joint waypoints with each profile, and samples it for a controller."""

import numpy as np

from robotic_arm_ik import Arm, Planner

arm = Arm.from_urdf("industrial_arm")
waypoints = [[0.4, 0.3, -0.2, 0, 1.0, 0], [0.9, 0.5, -0.4, 0, 1.2, 0.5], [1.4, 0.2, 0, 0, 1.0, 1.0]]

moves = {}
for profile in ("minimum_snap", "constant_acceleration", "time_optimal"):
    moves[profile] = Planner(arm, profile=profile).through(waypoints, start=arm.home).trajectory
    print(f"{profile}: at the waypoints after {moves[profile].times[1:].round(2)} s")

move = moves["minimum_snap"]
times = np.arange(0, move.duration, 0.01)  # 100 Hz
positions, velocities = move(times), move(times, derivative=1)
print(f"{len(positions)} samples; the fastest joint reaches {abs(velocities).max():.2f} rad/s")
