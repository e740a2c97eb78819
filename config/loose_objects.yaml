# A scene for industrial_arm: a post to keep clear of, and things on the table to knock about.
# Lengths are in metres, in the arm's base frame. The keys are listed in docs/collisions.md.
floor_height: 0.0

obstacles:
  - name: post
    cylinder: {radius: 0.04, length: 0.6}
    xyz: [0.1, -0.7, 0.3]

loose_objects:
  - name: ball
    sphere: 0.06
    xyz: [0.6, 0.0, 0.4]
    mass: 0.2
    restitution: 0.7
  - name: small_ball
    sphere: 0.04
    xyz: [0.58, 0.2, 0.25]
    mass: 0.06
    restitution: 0.8
  - name: carton
    box: [0.1, 0.1, 0.16]
    xyz: [0.55, -0.22, 0.12]
    rpy: [0.1, 0.0, 0.4]
    mass: 0.15
    restitution: 0.2
