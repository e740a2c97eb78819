from robotic_arm_ik.collision.geometry.mesh_files import MAX_MESH_BYTES, MAX_TRIANGLES  # noqa: F401 (released path)
