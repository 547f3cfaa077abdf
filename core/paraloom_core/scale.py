"""The rating scale of the STS tasks."""

SCORES = range(6)
YES_FROM = 3
