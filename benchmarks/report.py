"""What the scripts that write the manual's tables share."""

import argparse
import re
import time
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"


def cpu_seconds(action):
    """How long `action()` took, and its result."""
    started = time.process_time()
    result = action()
    return time.process_time() - started, result


def markdown(rows):
    lines = [rows[0].keys(), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def main(description, page, tables):
    """Print the chosen tables; with --write, also put each after its marker in the manual's page."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(tables)} (default: all)")
    parser.add_argument("--write", action="store_true", help=f"update docs/{page}")
    arguments = parser.parse_args()
    if unknown := set(arguments.tables) - set(tables):
        parser.error(f"there is no table {unknown.pop()}")
    for name in arguments.tables or tables:
        table = markdown(list(tables[name]()))
        print(table, flush=True)
        if arguments.write:
            before, marker, after = (DOCS / page).read_text(encoding="utf-8").partition(f"<!-- {name} -->\n")
            (DOCS / page).write_text(before + marker + table + re.sub(r"\A(\|.*\n)*", "", after), encoding="utf-8")
