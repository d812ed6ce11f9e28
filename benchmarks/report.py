"""What the scripts that write the manual's tables share."""

import argparse
import re
import sys
import time
from pathlib import Path

RESULTS = Path(__file__).parents[1] / "docs" / "results"


def cpu_seconds(action):
    """How long `action()` took, and its result."""
    started = time.process_time()
    result = action()
    return time.process_time() - started, result


def markdown(rows):
    lines = [rows[0].keys(), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def main(description, tables):
    """Print the chosen tables. With --write, each that a page of results has a marker for replaces the one there.

    A marker is a comment with the benchmark's module and the table's name, such as `<!-- speed rotation -->`.
    """
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(tables)} (default: all)")
    parser.add_argument("--write", action="store_true", help="update the tables that the manual shows")
    arguments = parser.parse_args()
    if unknown := set(arguments.tables) - set(tables):
        parser.error(f"there is no table {unknown.pop()}")
    module = sys.modules["__main__"].__spec__.name.split(".")[1]
    for name in arguments.tables or tables:
        table = markdown(list(tables[name]()))
        print(table, flush=True)
        for page in RESULTS.glob("*.md") if arguments.write else ():
            before, marker, after = page.read_text(encoding="utf-8").partition(f"<!-- {module} {name} -->\n")
            if marker:
                page.write_text(before + marker + table + re.sub(r"\A(\|.*\n)*", "", after), encoding="utf-8")
