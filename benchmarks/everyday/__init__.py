"""Speed outside the engines' loops. `__main__` lists the tables."""


def row(work, measured, compared):
    """Return a row of a table that is only printed: what was timed, its figure with a unit, and its ratio in words."""
    return {"work": work, "measured": measured, "compared": compared}
