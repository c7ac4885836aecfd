"""Several Monopoly scenarios played side by side."""

from teachkit.core.parameters import refuse_if_too_big
from teachkit.models.monopoly.simulation import Monopoly


class RuleByRule(Monopoly):
    """Beside these rules it plays `scenarios` that lead up to them: dice only, and then one more rule each."""

    go_to_jail = True
    doubles = "third jails"
    cards = True

    def setup(self) -> None:
        super().setup()
        settings = self.parameters
        settings.update(go_to_jail=False, doubles="ignore", cards=False, jail_stay="short")
        self.scenarios = {"dice only": Monopoly(**settings, seed=self.seed)}
        added = {"go_to_jail": "Go To Jail", "doubles": "doubles", "cards": "cards", "jail_stay": "long stay"}
        for rule, words in added.items():
            if settings[rule] != getattr(self, rule):
                settings[rule] = getattr(self, rule)
                self.scenarios[f"+ {words}"] = Monopoly(**settings, seed=self.seed)
        self.scenarios[list(self.scenarios)[-1]] = self

    def check(self) -> None:
        super().check()
        refuse_if_too_big(5 * self._bytes_needed(), games=self.games, players=self.players)

    def go(self) -> None:
        super().go()
        for scenario in list(self.scenarios.values())[:-1]:
            scenario.step()
