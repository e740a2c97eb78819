"""Random schedules of targets, stops and mishaps on a virtual clock, against the invariants."""

import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from support.schedules import Schedule

from benchmarks.harness import QUICK, print_table

SCHEDULES = 1_000 if QUICK else 100_000
INVARIANTS = (
    *("no jump", "no broken limit", "no contact", "at rest"),
    *("one final status", "true status", "no false alarm"),
)


def run(seed):
    schedule = Schedule(seed).run()
    for violation in schedule.violations:
        print(f"seed {seed}, {violation}", file=sys.stderr, flush=True)
    broken = {violation.split(":")[0] for violation in schedule.violations}
    return schedule.seen, broken, schedule.largest_smooth_step


def main():
    seen, broken, largest_step = Counter(), Counter(), 0.0
    with ProcessPoolExecutor() as pool:
        for events, invariants, step in pool.map(run, range(SCHEDULES), chunksize=100):
            seen.update(events)
            broken.update(invariants)
            largest_step = max(largest_step, step)
    rows = [[invariant, broken[invariant]] for invariant in INVARIANTS]
    print_table(f"{SCHEDULES:,} schedules", ["invariant", "schedules that broke it"], rows)
    print(f"\nThe largest step of an undisturbed command was {largest_step * 1e3:.2f} mrad.")
    print_table("What took place", ["event or status", "times"], sorted(seen.items()))


if __name__ == "__main__":
    main()
