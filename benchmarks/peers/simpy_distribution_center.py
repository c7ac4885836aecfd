"""The Distribution Center as SimPy processes, in seconds, with the same log and the same table of minutes."""

import math
import random
from collections import deque

import pandas as pd
import simpy

SHIFT, MONTH = 8 * 3600, 30 * 24 * 3600
TRIPS = [60 + 4 * math.hypot(4, y) for y in range(-16, 17)]


class Center:
    def __init__(self, seed):
        self.env, self.random = simpy.Environment(), random.Random(seed)
        self.queue, self.arrivals, self.taken, self.log, self.rows = deque(), [], [], [], []
        self.staff, self.doing, self.added, self.removed = {"day": 6, "evening": 6, "night": 8}, {}, 0, 0
        self.env.process(self.orders())
        for index, name in enumerate(self.staff):
            self.env.process(self.shift(name, index * SHIFT))
        self.env.process(self.record())

    def orders(self):
        while True:
            yield self.env.timeout(self.random.expovariate(1 / 30))
            self.queue.append(self.env.now)
            self.arrivals.append(self.env.now)

    def shift(self, name, first):
        yield self.env.timeout(first)
        while True:
            waits = []
            for number in range(self.staff[name]):
                self.env.process(self.worker(name, number, self.env.now + SHIFT, waits))
            yield self.env.timeout(SHIFT)
            idle = 60 * len(waits) / (self.staff[name] * SHIFT)
            if len(self.queue) > 50:
                self.staff[name] += 1
                self.added += 1
            if idle > 0.2 and self.staff[name] > 1:
                self.staff[name] -= 1
                self.removed += 1
            yield self.env.timeout(2 * SHIFT)

    def worker(self, name, number, end, waits):
        self.log.append((self.env.now, name, number, "arrive", None))
        while (now := self.env.now) < end:
            if self.queue:
                self.queue.popleft()
                self.taken.append(now)
                event, duration = "pick", self.random.choice(TRIPS)
            else:
                event, duration = "wait", 60
                waits.append(now)
            self.doing[name, number] = event
            self.log.append((now, name, number, event, duration))
            yield self.env.timeout(duration)
        del self.doing[name, number]
        self.log.append((now, name, number, "leave", None))

    def record(self):
        while True:
            yield self.env.timeout(60)
            waiting = list(self.doing.values()).count("wait")
            orders = len(self.arrivals), len(self.taken), len(self.queue)
            staff = self.added, self.removed, *self.staff.values()
            self.rows.append((self.env.now, *orders, len(self.doing) - waiting, waiting, *staff))


def run(seed):
    center = Center(seed)
    center.env.run(MONTH + 1e-6)
    columns = ["time", "received", "taken", "backlog", "picking", "waiting", "added", "removed", *center.staff]
    table = pd.DataFrame(center.rows, columns=columns)
    return table.assign(time=pd.Timestamp("2020-05-01 08:00") + pd.to_timedelta(table.time, unit="s"))
