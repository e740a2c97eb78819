"""The command line: `main` chooses one of `commands`, which are built from `helpers`."""
