"""Timing and tables. A machine's speed drifts, so contenders take turns within one run."""

import sys
import time

import numpy as np

QUICK = "--quick" in sys.argv


def interleaved(contenders, cases, rounds=10):
    """Calls each contender on each case, taking turns.

    Gives two dicts by contender: the seconds of each call, and what each call returned.
    """
    seconds = {name: [] for name in contenders}
    answers = {name: [] for name in contenders}
    for call in contenders.values():
        call(cases[0])
    size = -(-len(cases) // rounds)
    for first in range(0, len(cases), size):
        for name, call in contenders.items():
            for case in cases[first : first + size]:
                start = time.perf_counter()
                answer = call(case)
                seconds[name].append(time.perf_counter() - start)
                answers[name].append(answer)
    return {name: np.array(values) for name, values in seconds.items()}, answers


def duration(seconds):
    unit, size = ("s", 1.0) if seconds >= 1 else ("ms", 1e-3) if seconds >= 1e-3 else ("µs", 1e-6)
    return f"{float(f'{seconds / size:.3g}'):g} {unit}"


def verdict(met):
    return "met" if met else "**missed**"


def print_table(title, header, rows):
    print(f"\n### {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
