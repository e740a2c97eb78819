"""One graph for each robot, started with moveit_config, for all the tests here."""
