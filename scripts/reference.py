"""An extension of Griffe, which reads the docstrings for the manual's reference."""

from typing import Any

import griffe


class PlainAttributes(griffe.Extension):
    """Leaves out the attributes that are mere values, whose docstring would be that of `int` or `bool`."""

    def on_attribute_instance(self, *, attr: griffe.Attribute, **_: Any) -> None:
        if "property" not in attr.labels:
            attr.docstring = None
