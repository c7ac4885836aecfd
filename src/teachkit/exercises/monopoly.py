"""The exercises of the Monopoly lessons."""

from teachkit.exercises.judging import Choice, Exercise, Function, Number

EXERCISES: dict[str, Exercise] = {
    "furthest field": Number(
        13, "start on field 1, and add the highest throw.", {12: "that is the throw, but GO is field 1."}
    ),
    "move": Function(
        [
            ((1, 7), 8, "Add the throw to the field."),
            ((35, 5), 40, "There is no field 0: subtract 1 before the % 40, and add it again after."),
            ((39, 4), 3, "After field 40 comes field 1."),
            ((24, 7), 11, "Field 31 sends the token to field 11."),
            ((30, 2), 32, "Only landing on 31 jails, not passing it."),
        ]
    ),
    # 10,000 games give a standard error of 0.00023, so a right answer is outside 0.001 about once in 60,000.
    "short games": Number(
        0.03296,
        "take the share of field 8 from frequencies().",
        {0.026: "that is the share over 100 rounds. Play only 10."},
        within=0.001,
    ),
    "three doubles": Number(
        1 / 216,
        "multiply the chances of three doubles in a row.",
        {1 / 36: "that is two doubles in a row.", 0.5: "chances of things that must all happen multiply."},
        within=5e-5,
    ),
    "chances after": Function(
        [
            (([[0, 1], [1, 0]], 1), 0.0, "Start with all of the probability in state 0."),
            (([[0.5, 0.5], [1, 0]], 2), 0.75, "Use @, the matrix product. * multiplies entry by entry."),
            (([[0.9, 0.1], [0.5, 0.5]], 3), 0.844, "Rows are 'from', so the probabilities go on the left."),
        ]
    ),
    "one more digit": Number(
        100_000, "the error falls as 1 / √games.", {10_000: "ten times the games cut the error only by √10."}
    ),
    "hotel income": Number(
        52.52, "income is the chance times the rent.", {5252: "2.626% is the fraction 0.02626."}, within=0.05
    ),
    "payback": Function(
        [
            ((100, 0.5, 0, 20), 10.0, "Divide the cost by the income that the step adds."),
            ((100, 0.25, 200, 600), 1.0, "Only the rise in rent counts, not the whole new rent."),
        ]
    ),
    "empty wallet": Choice(
        "buys more",
        {
            "pays more rent": "early on there is hardly any rent to pay. Where else does money go?",
            "bad luck": "luck cancels over thousands of games.",
        },
    ),
}
