from lcs_fast._base.labels import encode_groups  # MOVED: the whole file
from lcs_fast._base.weights import repeated_measurements


def row_groups(table, nominal, groups=None):  # type: ignore[no-untyped-def]
    return repeated_measurements(table, nominal) if groups is None else encode_groups(groups, len(table))
