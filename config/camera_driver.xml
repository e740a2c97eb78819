<?xml version="1.0" encoding="UTF-8"?>
<!-- A Fast DDS profile for a camera's driver: shared memory with room for whole clouds.
     docs/depth-camera.md says when it is needed. -->
<profiles xmlns="http://www.eprosima.com">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>large_shared_memory</transport_id>
      <type>SHM</type>
      <segment_size>33554432</segment_size>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="camera_driver" is_default_profile="true">
    <rtps>
      <userTransports><transport_id>large_shared_memory</transport_id></userTransports>
    </rtps>
  </participant>
</profiles>
