"""`Motion`, an adapter over `execution`, and the modules from which its arguments are imported."""
