"""What must hold at a goal or along a path. A new kind is one class here.

A `Constraint` is tested at configurations, as MoveIt's are. A `ToolConstraint`, for `Planner.plan`,
names a `ToolRegion`, which the search can keep to and which is proved along the whole curve.
"""
