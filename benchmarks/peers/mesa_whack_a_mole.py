"""Whack-a-Mole as a Mesa model for `batch_run`. The mole has one plan at a time, so it needs no schedule."""

import math

import mesa

CELLS = [(x, y) for x in range(5) for y in range(5)]
NEAR = {(x, y): [(i, j) for i, j in CELLS if abs(i - x) + abs(j - y) <= 1] for x, y in CELLS}


class Mole(mesa.Agent):
    def hide(self, now):
        self.place, self.due = None, now + self.random.randrange(3)

    def act_until(self, time):
        while self.due <= time:
            if self.place:
                self.hide(self.due)
            else:
                self.model.moles += 1
                self.place = self.random.choice(CELLS)
                self.due += 1 + self.random.randrange(math.ceil(30 / self.model.mole_speed))


class MesaWhackAMole(mesa.Model):
    def __init__(self, mole_speed, rng=None):
        super().__init__(rng=rng)
        self.mole_speed, self.seconds, self.moles, self.whacked = mole_speed, 0, 0, 0
        self.mole = Mole(self)
        self.mole.hide(0)
        fraction = {"fraction_whacked": lambda model: model.whacked / model.moles if model.moles else math.nan}
        self.datacollector = mesa.DataCollector({"moles": "moles", "whacked": "whacked", **fraction})
        self.datacollector.collect(self)

    def step(self):
        self.seconds += 1
        self.mole.act_until(self.seconds)
        if self.mole.place and self.random.choice(NEAR[self.mole.place]) == self.mole.place:
            self.whacked += 1
            self.mole.hide(self.seconds)
        self.datacollector.collect(self)
        self.running = self.seconds < 120
