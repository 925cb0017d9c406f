"""How the fleets say that a copy's episode has ended. Zero says that it has not."""

FAILED, TRUNCATED, REACHED = 1, 2, 3
