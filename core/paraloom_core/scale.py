"""The rating scale of the STS tasks."""

SCORES = range(6)
YES_FROM = 3

MEANINGS = {
    5: "Same meaning",
    4: "Minor details differ",
    3: "Important details differ",
    2: "Some details shared",
    1: "Same topic only",
    0: "Different topics",
}
