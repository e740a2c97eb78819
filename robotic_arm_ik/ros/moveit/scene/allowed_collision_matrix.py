"""Between MoveIt's allowed collision matrix and a scene's rules."""

from collections.abc import Collection, Mapping
from itertools import combinations

from moveit_msgs.msg import AllowedCollisionEntry, AllowedCollisionMatrix

from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.collision.geometry.link_shapes import adjacent_links
from robotic_arm_ik.collision.scene import Scene

Rules = Mapping[frozenset[str], bool]  # as `Scene.allowed`

MAX_NAMES = 1000
MAX_RULES = 3000


def read_matrix(matrix: AllowedCollisionMatrix, scene: Scene) -> dict[frozenset[str], bool]:
    """The rules that make the scene follow the matrix; some may name objects yet to come.

    Neighbouring links and a held object's touch links stay allowed, whatever the matrix says.
    """
    names, rows = matrix.entry_names, [row.enabled for row in matrix.entry_values]
    if len(names) > MAX_NAMES:
        raise InputError(f"the collision matrix has {len(names)} names; the limit is {MAX_NAMES}")
    if len(rows) != len(names) or any(len(row) != len(names) for row in rows):
        raise InputError("the collision matrix needs one row and one column for each name")
    if len(matrix.default_entry_names) != len(matrix.default_entry_values):
        raise InputError("the collision matrix needs one default value for each default name")
    defaults = zip(matrix.default_entry_names, matrix.default_entry_values)
    free = {name for name, allowed in defaults if allowed}
    rules = {frozenset([name]): True for name in free}
    joined = adjacent_links(scene.arm.robot)
    for (row, first), (column, second) in combinations(enumerate(names), 2):
        pair, allowed = frozenset((first, second)), bool(rows[row][column])
        if (
            len(pair) == 2
            and allowed != _is_allowed_by_default(scene, free, *pair)
            and pair not in joined
        ):
            rules[pair] = allowed
    if len(rules) > MAX_RULES:
        raise InputError(
            f"the collision matrix changes {len(rules)} pairs, and the limit is {MAX_RULES}; "
            "a default entry lets a body touch everything"
        )
    return rules


def write_matrix(scene: Scene, waiting: Rules) -> AllowedCollisionMatrix:
    """The scene's matrix, with the links and the objects that may touch something."""
    rules = dict.fromkeys(adjacent_links(scene.arm.robot), True)
    for name, item in scene.objects.items():
        rules.update({frozenset((name, link)): True for link in item.touch if not item.held})
    rules.update({**waiting, **scene.allowed})
    links = scene.arm.robot.links
    named = sorted({name for pair in rules for name in pair} - links.keys())
    names = [*(name for name, link in links.items() if link.collisions), *named]
    free = [name for pair in rules if len(pair) == 1 for name in pair]

    def is_allowed(first: str, second: str) -> bool:
        return rules.get(
            frozenset((first, second)), _is_allowed_by_default(scene, free, first, second)
        )

    rows = [AllowedCollisionEntry(enabled=[is_allowed(a, b) for b in names]) for a in names]
    return AllowedCollisionMatrix(
        entry_names=names,
        entry_values=rows,
        default_entry_names=free,
        default_entry_values=[True] * len(free),
    )


def _is_allowed_by_default(scene: Scene, free: Collection[str], first: str, second: str) -> bool:
    """Whether a pair may touch without a rule of its own."""
    srdf = scene.srdf
    return first in free or second in free or (srdf is not None and srdf.disables(first, second))
