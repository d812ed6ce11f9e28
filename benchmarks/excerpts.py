"""The manual shows only a part of some tables, so that they stay easy to read."""

import functools

from benchmarks.report import markdown


def excerpt(*headings, where=lambda row: True):
    """Make a table's function print all that it measures, and return only these columns of the chosen rows."""

    def decorate(table):
        @functools.wraps(table)
        def shown():
            rows = list(table())
            print(markdown(rows), flush=True)
            return [{heading: row[heading] for heading in headings} for row in rows if where(row)]

        return shown

    return decorate
