"""The Minority Game with a Mesa agent for each android, collecting what `MinorityGame.data` holds."""

import mesa


class Android(mesa.Agent):
    def __init__(self, model, memory, strategies):
        super().__init__(model)
        tables = set()
        while len(tables) < min(strategies, 2**2**memory):
            tables.add(tuple(self.random.choices((0, 1), k=2**memory)))
        self.tables = list(tables)
        self.points = [0] * len(tables)
        self.score = self.side = 0

    def choose(self, history):
        most = max(self.points)
        best = [table for table, points in zip(self.tables, self.points, strict=False) if points == most]
        self.side = (best[0] if len(best) == 1 else self.random.choice(best))[history]

    def learn(self, history, minority):
        self.score += self.side == minority
        for index, table in enumerate(self.tables):
            if table[history] == minority:
                self.points[index] += 1


class MesaMinorityGame(mesa.Model):
    def __init__(self, participants=229, android_memory=3, strategies=5, seed=None):
        super().__init__(rng=seed)
        Android.create_agents(self, participants, android_memory, strategies)
        self.histories = 2**android_memory
        self.history = self.random.randrange(self.histories)
        self.rounds = 0
        reporters = {"picked_zero": "picked_zero", "minority": "minority"}
        for level in ("low", "mean", "high"):
            reporters[f"{level}_score"] = level
            reporters[f"{level}_success"] = lambda model, level=level: getattr(model, level) / model.rounds
        self.datacollector = mesa.DataCollector(reporters)

    def step(self):
        self.agents.do("choose", self.history)
        ones = sum(android.side for android in self.agents)
        self.picked_zero = len(self.agents) - ones
        self.minority = int(ones < self.picked_zero)
        self.agents.do("learn", self.history, self.minority)
        self.history = (2 * self.history + self.minority) % self.histories
        self.rounds += 1
        scores = [android.score for android in self.agents]
        self.low, self.mean, self.high = min(scores), sum(scores) / len(scores), max(scores)
        self.datacollector.collect(self)


def run(rounds, **settings):
    model = MesaMinorityGame(**settings)
    for _ in range(rounds):
        model.step()
    return model.datacollector.get_model_vars_dataframe()
