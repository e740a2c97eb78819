"""How `Arm.home` asks about self-collision, although `collision` is a layer above this one."""

from collections.abc import Callable
from typing import Any

# Given an Arm, this returns whether a configuration is free. The package's __init__ sets it.
make_check: Callable[[Any], Callable[[Any], bool]]
