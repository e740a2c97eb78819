"""The command line: one module a command, with `add_arguments(parser)` and `run(args)`.

A command imports NumPy and the core inside `run`, so that its `--help` does not wait for them.
"""
