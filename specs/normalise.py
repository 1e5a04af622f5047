"""Cerberus over a valid spec: coercion, computed defaults and rules across fields. Shape is the schema's job."""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from typing import Any

import cerberus
from cerberus.schema import UnvalidatedSchema

from ..report.diagnostic import Diagnostic, InputError
from .document import Items, Table, as_typed
from .measures import Measure
from .quantities import QuantityError
from .rules import INVALID

Rules = dict[str, dict[str, Any]]
Validator: Any = cerberus.Validator  # It is made by a metaclass that type checkers cannot follow.


def normalise(table: Table, rules: Rules, validator: Any = Validator) -> dict[str, Any]:
    # Cerberus would first check the rules themselves, which takes longer than all the rest of reading a spec.
    checker = validator(UnvalidatedSchema(rules), allow_unknown=True)
    if checker.validate(_plain(table)):
        return checker.document
    raise InputError(*_faults(table, checker._errors))


def limit_rules(measures: Mapping[str, Measure]) -> dict[str, Any]:
    return {"schema": {name: {"coerce": _limit(measure)} for name, measure in measures.items()}, "type": "dict"}


def coercer(convert: Callable[[Any], int | Fraction]) -> Callable[[Any], int | Fraction]:
    def coerce(value: Any) -> int | Fraction:
        try:
            return convert(value)
        except QuantityError as fault:
            raise ValueError(f"has a bad value: `{as_typed(value)[:60]}` {fault}") from fault

    return coerce


def _limit(measure: Measure) -> Callable[[Any], object]:
    one = coercer(measure.dimension.limit)
    return lambda value: tuple(map(one, value)) if isinstance(value, list) else one(value)


def _plain(value: Any) -> Any:
    if isinstance(value, Table):
        return {key: _plain(child) for key, child in value.items()}
    return [_plain(child) for child in value] if isinstance(value, Items) else value


def _faults(table: Table, errors: list[Any]) -> Iterator[Diagnostic]:
    for error in errors:
        if error.is_group_error:
            yield from _faults(table, error.child_errors)
            continue
        holder: Any = table
        place = table.place("kind")
        for step in error.document_path:
            if isinstance(holder, Table) and step not in holder:  # A computed default stands nowhere.
                break
            place, holder = holder.place(step), holder[step]
        yield INVALID.at(place, f"`{error.document_path[-1]}` {error.info[0]}")
