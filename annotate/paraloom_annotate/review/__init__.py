"""The campaign as the owner looks through it: its figures, its pairs, and the decisions on them."""
