"""Looking into a report."""

import csv
from html.parser import HTMLParser

from lcs_fast.report.study import Study
from lcs_fast.sweeps import StoredSweep


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.sources, self.text = set(), [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data + "\n"


def study_of(folder, compare=None):
    with StoredSweep(folder) as sweep:
        return Study(sweep, compare)


def table_of(folder, name):
    (path,) = folder.glob(f"report-tables/??-{name}.csv")
    with path.open(encoding="utf-8") as stream:
        return list(csv.DictReader(stream))


def figure_names(folder):
    return [path.stem[3:] for path in sorted(folder.glob("report-figures/*.pdf"))]
