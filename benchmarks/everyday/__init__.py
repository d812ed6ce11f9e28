"""Speed outside the engines' loops. Each module has a function `rows`, which yields its rows of one table."""


def row(work, measured, compared):
    """Return a row of the table: what was timed, its figure with a unit, and its ratio in words."""
    return {"work": work, "measured": measured, "compared": compared}
