"""A month of the Distribution Center, and a very long schedule."""

import math
import random

from benchmarks.measure import race, report
from benchmarks.peers import simpy_distribution_center
from teachkit import Schedule
from teachkit.models import DistributionCenter


def fill_cancel_and_run(count):
    schedule, time = Schedule(), random.Random(1).random
    events = [schedule.at(time(), int) for _ in range(count)]
    for event in events[::2]:
        event.cancel()
    assert len(schedule) == count // 2
    del events
    schedule.run()


def main():
    months = (lambda: DistributionCenter(seed=1).run(), lambda: simpy_distribution_center.run(1))
    picking = " and ".join(f"{month().picking.mean():.2f}" for month in months)
    ours, theirs = race(*months)
    report("The Distribution Center's month", ours, "s", at_most=2)
    report("The same against SimPy", theirs / ours, "times", at_least=1, detail=f"mean workers picking {picking}")

    small, large = race(lambda: fill_cancel_and_run(10**5), lambda: fill_cancel_and_run(10**6), repeats=3)
    bound = round(10 * math.log(10**6) / math.log(10**5))
    report(
        "A million events, half cancelled, take", large / small, "times 100,000", at_most=bound, detail=f"{large:.2f} s"
    )
    schedule = Schedule()
    for time in range(10**6):
        schedule.at(time, int).cancel()
    report("Left in the heap after a million are cancelled", len(schedule._heap), "events", at_most=1)
