"""A list of local models as SQL and as Python."""

from lcs_fast.estimators.regression.model_list import ModelList, Term
from lcs_fast.gassist import export
from lcs_fast.gassist.rules import Attribute

_FILLED = "\n\ndef _filled(value, fill):\n    return fill if _missing(value) else float(value)\n"


def as_sql(models: ModelList) -> str:
    names = [_sql_term(term, models.attributes[term.attribute]) for term in models.terms]
    cases = export.sql_case(models, [rule.formula(names, repr) for rule in models.rules])
    if not models.is_limited:
        return cases
    # Databases do not agree on LEAST and GREATEST.
    low, high = models.low, models.high
    limited = f"CASE WHEN result < {low!r} THEN {low!r} WHEN result > {high!r} THEN {high!r} ELSE result END"
    return f"(SELECT {limited} FROM (SELECT {cases} AS result) AS rules)"


def as_python(models: ModelList) -> str:
    names = [_python_term(term, models.attributes[term.attribute]) for term in models.terms]
    wrapping = "_limited({})" if models.is_limited else "{}"
    source = export.python_function(models, [wrapping.format(rule.formula(names, repr)) for rule in models.rules])
    limits = f"\n\ndef _limited(result):\n    return min(max(result, {models.low!r}), {models.high!r})\n"
    return source + _FILLED + limits * models.is_limited


def _sql_term(term: Term, attribute: Attribute) -> str:
    column = export.quoted(attribute.name, '"')
    if term.test:
        return f"CASE WHEN {export.sql_test(term.test, attribute)} THEN 1 ELSE 0 END"
    if not term.effects:
        return f"COALESCE({column}, {attribute.fill!r})"
    pairs = zip(attribute.value_names or (), term.effects, strict=False)
    cases = " ".join(f"WHEN {export.sql_value(name)} THEN {effect!r}" for name, effect in pairs)
    return f"CASE {column} {cases} ELSE {term.effects[int(attribute.fill)]!r} END"


def _python_term(term: Term, attribute: Attribute) -> str:
    cell = f"row[{attribute.name!r}]"
    if term.test:
        return f"({export.python_test(term.test, attribute)})"
    if not term.effects:
        return f"_filled({cell}, {attribute.fill!r})"
    effects = dict(zip(attribute.value_names or (), term.effects, strict=False))
    return f"{effects!r}.get(_category({cell}), {term.effects[int(attribute.fill)]!r})"
