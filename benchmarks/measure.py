"""Timing, weighing and reporting."""

import subprocess
import sys
import time


def race(*runs, repeats=5):
    """The least seconds that each of `runs` takes. They take turns, so that a busy machine slows them alike."""
    times = [[] for _ in runs]
    for _ in range(repeats):
        for run, taken in zip(runs, times, strict=True):
            began = time.perf_counter()
            run()
            taken.append(time.perf_counter() - began)
    return [min(taken) for taken in times]


def peak_megabytes(code):
    """The most memory that a fresh Python holds while it runs `code`. Linux only."""
    code += "\nprint([line for line in open('/proc/self/status') if 'VmHWM' in line][0].split()[1])"
    return int(subprocess.check_output([sys.executable, "-c", code], text=True).split()[-1]) * 1024 / 1e6


def report(what, value, unit, *, at_least=None, at_most=None, detail=""):
    target = f"at least {at_least}" if at_least is not None else f"at most {at_most}" if at_most is not None else ""
    missed = (at_least is not None and value < at_least) or (at_most is not None and value > at_most)
    verdict = f"  [{'MISSED' if missed else 'met'}: {target}]" if target else ""
    number = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    print(f"{what}: {number} {unit}{verdict}{f'  ({detail})' if detail else ''}", flush=True)
