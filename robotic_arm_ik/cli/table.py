from robotic_arm_ik.formats.tables.reader import MAX_CSV_BYTES, MAX_ROWS  # noqa: F401 (released path)
