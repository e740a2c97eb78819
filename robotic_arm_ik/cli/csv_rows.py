from robotic_arm_ik.formats.tables.rows import MAX_COLUMNS, MAX_TITLE_ROWS  # noqa: F401 (released path)
