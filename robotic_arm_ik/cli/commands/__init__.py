"""One module for each command, with `add_arguments(parser)` and `run(args)`.

The module's docstring is the command's help. A command imports NumPy and the core inside `run`,
so that `--help` does not wait for them. To add one, also list it in `cli.main.COMMANDS`.
"""
