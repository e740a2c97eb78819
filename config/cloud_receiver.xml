<?xml version="1.0" encoding="UTF-8"?>
<!-- A Fast DDS profile for the process that receives clouds from this machine. It asks for them
     by UDP, with the largest socket buffer that the system allows. -->
<profiles xmlns="http://www.eprosima.com">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>loopback</transport_id>
      <type>UDPv4</type>
      <receiveBufferSize>268435456</receiveBufferSize>
      <interfaceWhiteList><address>127.0.0.1</address></interfaceWhiteList>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="cloud_receiver" is_default_profile="true">
    <rtps>
      <userTransports><transport_id>loopback</transport_id></userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
      <defaultUnicastLocatorList><locator><udpv4/></locator></defaultUnicastLocatorList>
    </rtps>
  </participant>
</profiles>
