msg/TFMessage: |
  geometry_msgs/TransformStamped[] transforms
