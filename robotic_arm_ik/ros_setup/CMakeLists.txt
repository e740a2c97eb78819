# Builds one message package, for Python only. The caller sets PACKAGE, INTERFACES and DEPENDENCIES.
cmake_minimum_required(VERSION 3.20)
project(${PACKAGE} C CXX)

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
foreach(dependency ${DEPENDENCIES})
  find_package(${dependency} REQUIRED)
endforeach()

# rclpy uses the C type supports alone, and the C++ ones are most of the build.
list(FILTER AMENT_EXTENSIONS_rosidl_generate_idl_interfaces EXCLUDE REGEX "_cpp:")
rosidl_generate_interfaces(${PACKAGE} ${INTERFACES} DEPENDENCIES ${DEPENDENCIES})

# Parsing the headers takes longer than compiling the code, so do it once a library.
set_target_properties(
  ${PACKAGE}__rosidl_generator_py
  ${PACKAGE}__rosidl_typesupport_c
  ${PACKAGE}__rosidl_typesupport_fastrtps_c
  ${PACKAGE}__rosidl_typesupport_introspection_c
  PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

# The wheels name the Python and NumPy headers of the machine that built them; use ours.
get_directory_property(imported IMPORTED_TARGETS)
list(FILTER imported INCLUDE REGEX "__rosidl_generator_py$")
set_property(TARGET ${imported} PROPERTY INTERFACE_INCLUDE_DIRECTORIES "")

ament_package()
