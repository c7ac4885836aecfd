"""Homework for the lessons on Monopoly's visit frequencies and its Markov chain. It holds the answers."""

from teachkit.homework import Homework
from teachkit.models import Monopoly

homework = Homework("monopoly", key="change this key", format=1)


@homework.question(points=2, within=1e-5, hint="Set only the rules that are named, and ask for stationary().")
def visits(rng):
    sides, field = rng.integers(4, 13), rng.integers(1, 31)
    game = Monopoly(dice_sides=sides, go_to_jail=True, cards=True)
    share = game.stationary().share
    text = (
        f"Play with {sides}-sided dice, Go To Jail and the cards. Doubles count for nothing. "
        f"In the long run, what share of turns ends on field {field}?"
    )
    mistakes = {
        share[field]: f"fields count from 1, so field {field} is row {field - 1}.",
        game.exact().share[field - 1]: "that is for 100 rounds. The long run is stationary().",
        1 / 40: "the fields are not equally likely.",
    }
    return text, share[field - 1], mistakes


@homework.question(points=1, options=["the first", "the second", "the third"])
def busiest(rng):
    sides, fields = rng.integers(4, 13), sorted(rng.choice(range(12, 31), 3, replace=False))
    share = Monopoly(dice_sides=sides, go_to_jail=True, cards=True, doubles="third jails").stationary().share
    text = (
        f"Play with {sides}-sided dice, Go To Jail and the cards, and let a third double jail the player. On which "
        f"of the fields {fields[0]}, {fields[1]} and {fields[2]} do most turns end in the long run? "
        "Give its place in this list, and not its number."
    )
    return text, ["the first", "the second", "the third"][share[[field - 1 for field in fields]].argmax()]


@homework.question(
    points=3,
    inputs=lambda rng: rng.integers(0, 45),
    starter="def chance_of(steps): ...",
    hint="Go through every pair of faces, and count those that move the token so far.",
)
def odd_dice(rng):
    one, other, bonus = rng.integers(4, 9), rng.integers(9, 17), rng.integers(2, 7)

    def chance_of(steps):
        moves = [a + b + bonus * (a == b) for a in range(1, one + 1) for b in range(1, other + 1)]
        return moves.count(steps) / len(moves)

    text = (
        f"One die has the faces 1 to {one}, and the other 1 to {other}. A token moves by their sum, and after a "
        f"double {bonus} fields further. Write `chance_of(steps)`: the chance that one throw moves it exactly so far."
    )
    return text, chance_of


@homework.question(points=3, within=1e-5, hint="Change landing() in a subclass, and ask that for stationary().")
def house_rule(rng):
    end = rng.choice([2, 4, 6, 7, 9, 10, 32, 33, 35, 36, 38, 40])
    # Half-way round the board, like Go To Jail, would give exactly 0.05, which a student could guess.
    start = rng.choice([field for field in range(12, 30) if abs(field - end) != 20])

    class Tunnel(Monopoly):
        def landing(self, token):
            return token.but(field=int(end)) if token.field == start else super().landing(token)

    text = (
        f"Play with Go To Jail and a house rule: a token that lands on field {start} goes straight on to field {end}. "
        f"Use no cards, and doubles count for nothing. In the long run, what share of turns ends on field {end}?"
    )
    usual = Monopoly(go_to_jail=True).stationary().share[end - 1]
    return text, Tunnel(go_to_jail=True).stationary().share[end - 1], {usual: "that is the share without the rule."}
