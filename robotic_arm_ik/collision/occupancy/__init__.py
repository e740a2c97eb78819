"""The occupancy map that depth cameras fill, and OctoMap's formats."""
