"""What an agent looks up: a topic by its name, and the reference or the project by words."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cache
from typing import Literal

from ..authoring.agent.query import files_by_kind
from ..authoring.agent.reference import SPEC_KINDS, functions, key_table, op_table, primer, primers
from ..authoring.agent.workspace import OutsideProject, Workspace
from ..checkers.run import Run
from ..mir.ops import OPS
from ..report.agent import HitResult, OpsResult, TopicResult
from ..report.diagnostic import InputError
from ..report.model import Report
from ..report.words import suggestion
from ..specs.rules import INVALID
from .rules import all_rules

Where = Literal["project", "reference"]

_LONGEST = 300  # Characters of a hit's text.


def describe(names: Sequence[str]) -> Report:
    """A name may stand for several things, as `sound` does for an op and a kind of spec."""
    ops = [op for op in OPS.values() if any(fnmatchcase(op.name, name) for name in names)]
    results, faults = [OpsResult(op_table(ops))] if ops else [], []
    topics = []
    for name in dict.fromkeys(names):
        if texts := list(_texts(name)):
            topics.append(TopicResult(name, "\n".join(texts)))
        elif not any(fnmatchcase(op.name, name) for op in ops):
            advice = suggestion(name, [*OPS, *SPEC_KINDS, *primers(), *functions()]) or ""
            advice = f"{advice} `topics` lists them, and a search of the reference takes any words.".lstrip()
            faults.append(INVALID.at(None, f"nothing is called `{name[:200]}`", help=advice))
    return Report(tuple(faults), (*results, *topics))


def _texts(name: str) -> Iterator[str]:
    if name == "topics":
        yield f"how to write: {', '.join(primers())}"
        yield f"the keys of a kind of spec: {', '.join(SPEC_KINDS)}"
        yield "`functions`, or one by its name; the `code` of any diagnostic; and these ops, where * is any text:"
        yield from (f"  {op.name}: {op.summary}" for op in OPS.values())
    if name in primers():
        yield primer(name)
    if name in SPEC_KINDS:
        yield key_table(name)
    if "/" in name:
        if rule := all_rules().get(name):
            yield f"{rule.summary}. {rule.explanation}"
    elif name == "functions":
        yield "In a string of a machine, write a node by its id, and `fixed` for `float`. Angles are in degrees."
        yield from (line for lines in functions().values() for line in lines)
    elif name.replace("_", "").isalnum():
        yield from functions().get(name, ())


def search(workspace: Workspace, words: str, where: Where, limit: int) -> Report:
    from ..authoring.vault.search.words import Postings, weighted_terms

    if not words.strip() or len(words) > 1000:
        return Report((INVALID.at(None, f"a search of the {where} takes from 1 to 1,000 characters of words"),))
    hits = list(_in_project(workspace)) if where == "project" else _in_reference()
    documents = (weighted_terms(hit.id or hit.where, [hit.where], hit.text) for hit in hits)
    scores = Postings.of(documents).scores(words)
    rows = [row for row in (-scores).argsort(kind="stable") if scores[row] > 0]
    if where == "project":  # The users of `barrel_old.glb` come before an `old_barrel` that places `barrel.glb`.
        phrase = words.strip().casefold()
        rows.sort(key=lambda row: phrase not in f"{hits[row].id or hits[row].where} {hits[row].text}".casefold())
    return Report(results=tuple(replace(hits[row], text=_shortened(hits[row].text)) for row in rows[:limit]))


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{text[: _LONGEST - 1]}…"


def _in_project(workspace: Workspace) -> Iterator[HitResult]:
    for name, kind in files_by_kind(workspace, Run(workspace.source())).items():
        yield HitResult(name, None, kind)
        with suppress(InputError, OutsideProject):  # It is an asset, or a query of it will say what is wrong.
            document = workspace.document(workspace.inside(name))
            for id in document.ids:
                text = f"{document.op(id)} {json.dumps(document.fields(id), ensure_ascii=False)}"
                yield HitResult(name, id, text, document.hash(id))


@cache
def _in_reference() -> list[HitResult]:
    hits = []
    for op in OPS.values():
        hits.append(HitResult(op.name, None, op.summary))
        hits += (HitResult(op.name, key, attr.meaning) for key, attr in op.attrs.items())
    for kind in SPEC_KINDS:
        head, *lines = key_table(kind).splitlines()
        hits.append(HitResult(kind, None, head))
        hits += (HitResult(kind, *line.strip().split(": ", 1)) for line in lines if ": " in line)
    hits += (HitResult(name, None, line) for name, lines in functions().items() for line in lines)
    hits += (HitResult(name, None, " ".join(each["text"].split())) for name, each in primers().items())
    hits += (HitResult(code, None, rule.summary) for code, rule in all_rules().items())
    # Many ops share an attribute, and one of them is enough.
    return list({(hit.id or hit.where, hit.text): hit for hit in reversed(hits)}.values())[::-1]
