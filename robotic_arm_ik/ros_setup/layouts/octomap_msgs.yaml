msg/Octomap: |
  std_msgs/Header header
  bool binary
  string id
  float64 resolution
  int8[] data

msg/OctomapWithPose: |
  std_msgs/Header header
  geometry_msgs/Pose origin
  Octomap octomap
