"""A month of the Distribution Center, and a very long schedule."""

import functools
import heapq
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


def bare_heap(count):
    heap, time = [], random.Random(1).random
    for order in range(count):
        heapq.heappush(heap, (time(), order, [int]))
    heap = [entry for entry in heap if entry[1] % 2]
    heapq.heapify(heap)
    while heap:
        heapq.heappop(heap)[2][0]()


def main():
    months = (lambda: DistributionCenter(seed=1).run(), lambda: simpy_distribution_center.run(1))
    picking = " and ".join(f"{month().picking.mean():.2f}" for month in months)
    ours, theirs = race(*months)
    report("The Distribution Center's month", ours, "s", at_most=2)
    report("The same against SimPy", theirs / ours, "times", at_least=1, detail=f"mean workers picking {picking}")

    sizes = [functools.partial(run, count) for run in (fill_cancel_and_run, bare_heap) for count in (10**5, 10**6)]
    small, large, bare_small, bare_large = race(*sizes, repeats=3)
    bound = round(10 * math.log(10**6) / math.log(10**5))
    detail = f"{large:.2f} s; a bare heapq, which also outgrows the cache, {bare_large / bare_small:.1f} times"
    report("A million events, half cancelled, take", large / small, "times 100,000", at_most=bound, detail=detail)
    schedule = Schedule()
    for time in range(10**6):
        schedule.at(time, int).cancel()
    report("Left in the heap after a million are cancelled", len(schedule._heap), "events", at_most=1)
