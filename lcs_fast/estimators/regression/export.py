"""A list of local models as SQL and as Python."""

from lcs_fast.estimators.regression.model_list import ModelList, Term
from lcs_fast.estimators.regression.targets import UNLIMITED
from lcs_fast.gassist import export
from lcs_fast.gassist.rules import Attribute

_FILLED = "\n\ndef _filled(value, fill):\n    return fill if _missing(value) else value\n"


def as_sql(models: ModelList) -> str:
    names = [_sql_term(term, models.attributes[term.attribute]) for term in models.terms]
    outcomes = []
    for rule in models.rules:
        formula = rule.formula(names, export.sql_value)
        # Databases do not agree on LEAST and GREATEST, and an alias for the formula could clash with a column.
        limits = [
            f"WHEN {formula} {sign} {export.sql_value(bound)} THEN {export.sql_value(bound)}"
            for sign, bound in _bounds(models).items()
        ]
        outcomes.append(f"CASE {' '.join(limits)} ELSE {formula} END" if limits else formula)
    cases = export.sql_case(models, outcomes, [term.attribute for term in models.used_terms])
    return f"CAST({cases} AS DOUBLE PRECISION)"


def as_python(models: ModelList) -> str:
    names = [_python_term(term, models.attributes[term.attribute]) for term in models.terms]
    outcomes = [rule.formula(names, repr) for rule in models.rules]
    for sign, bound in _bounds(models).items():
        outcomes = [f"{'max' if sign == '<' else 'min'}({outcome}, {bound!r})" for outcome in outcomes]
    return export.python_function(models, outcomes, [term.attribute for term in models.used_terms]) + _FILLED


def _bounds(models: ModelList) -> dict[str, float]:
    """Return the bounds that the list has, each under the comparison which says that a result lies beyond it."""
    return {sign: float(bound) for sign, bound in (("<", models.low), (">", models.high)) if abs(bound) < UNLIMITED}


def _sql_term(term: Term, attribute: Attribute) -> str:
    """Every term is a double, since a database would otherwise compute in decimals, which can overflow."""
    if term.test:
        cases = f"WHEN {export.sql_test(term.test, attribute)} THEN 1 ELSE 0"
    elif term.effects:
        cell, literals = export.sql_categories(attribute)
        effects = list(map(export.sql_value, term.effects))
        pairs = zip(literals.values(), effects, strict=False)
        known = " ".join(f"WHEN {literal} THEN {effect}" for each, effect in pairs for literal in each)
        cases = f"{cell} {known} ELSE {effects[int(attribute.fill)]}"
    else:
        return f"COALESCE({export.sql_number(attribute)}, {export.sql_value(attribute.fill)})"
    return f"CAST(CASE {cases} END AS DOUBLE PRECISION)"


def _python_term(term: Term, attribute: Attribute) -> str:
    if term.test:
        return f"({export.python_test(term.test, attribute)})"
    cell = export.python_cell(attribute)
    if not term.effects:
        return f"_filled({cell}, {attribute.fill!r})"
    effects = dict(zip(attribute.value_names or (), term.effects, strict=False))
    return f"{effects!r}.get({cell}, {term.effects[int(attribute.fill)]!r})"
