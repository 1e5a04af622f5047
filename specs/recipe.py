"""A recipe: what a model was asked, and what it answered. It is committed, so version 1 must open for ever."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

from .catalog import read_record
from .document import Table, Text

VERSION = 1
FOLDER_SUFFIX = ".recipes"
# `builder` is the builder of scenes.
Role = Literal["planner", "builder", "layout", "grammar", "material", "behaviour", "sound", "critic"]


class Message(NamedTuple):
    role: str  # `system`, `user` or `assistant`.
    text: str


@dataclass(frozen=True)
class Request:
    """All that a reply, and the nodes that are read from it, depend on. It has no endpoint and no key."""

    model: str
    seed: int
    role: Role
    under: str | None
    left: Mapping[str, int]
    max_tokens: int
    messages: tuple[Message, ...]
    schema: str
    pictures: tuple[bytes, ...] = field(default=(), kw_only=True)  # PNGs, for the critic, which keeps no recipe.
    files: Mapping[str, str] = field(default_factory=dict)  # Those that the reply may fill, from the scene's folder.

    @property
    def stored(self) -> dict[str, Any]:
        return {
            "model": self.model,
            "seed": self.seed,
            "role": self.role,
            "under": self.under,
            "left": dict(self.left),
            "max_tokens": self.max_tokens,
            "messages": [{"role": role, "text": text.split("\n")} for role, text in self.messages],
            "schema": self.schema,
            **({"files": dict(self.files)} if self.files else {}),
        }

    @cached_property
    def hash(self) -> str:
        return hash_of(self.stored)


@dataclass(frozen=True)
class Exchange:
    request: Request
    response: str
    copies: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # By node and attr, what `vault:NAME` became.
    table: Table | None = field(default=None, compare=False)  # Of one that was read, with the hashes that it states.

    @property
    def response_hash(self) -> str:
        return hash_of(self.response.split("\n"))

    @property
    def stored(self) -> dict[str, Any]:
        return {
            "request_hash": self.request.hash,
            "response_hash": self.response_hash,
            "request": self.request.stored,
            "response": self.response.split("\n"),
            **({"copies": self.copies} if self.copies else {}),
        }


@dataclass(frozen=True)
class Recipe:
    intent: str
    exchanges: tuple[Exchange, ...]
    table: Table | None = field(default=None, compare=False)

    @property
    def stored(self) -> dict[str, Any]:
        """All but its own hash."""
        exchanges = [each.stored for each in self.exchanges]
        return {"kind": "recipe", "version": VERSION, "intent": self.intent, "exchanges": exchanges}

    @property
    def name(self) -> str:
        """From its content, so that two branches never write different recipes to one file."""
        return hash_of(self.stored)[-12:]


def hash_of(value: object) -> str:
    """Of the value and not of its file, so that line ends, encoding and indentation do not count."""
    return "sha256:" + hashlib.sha256(json.dumps(value, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def recipe_folder(scene: Path) -> Path:
    return scene.with_suffix(FOLDER_SUFFIX)


def recipe_text(recipe: Recipe) -> str:
    stored = recipe.stored
    head = {"kind": "recipe", "version": VERSION, "hash": hash_of(stored)}
    return json.dumps(head | stored, indent=2, ensure_ascii=False) + "\n"


def read_recipe(text: Text) -> Recipe:
    """Raises `InputError`. Whether its hashes are right is for the `ai` pass to say."""
    table = read_record("recipe", text, "Restore it from version control.")
    exchanges = (
        Exchange(_request(each["request"]), "\n".join(each["response"]), each.get("copies", {}), each)
        for each in table["exchanges"]
    )
    return Recipe(table["intent"], tuple(exchanges), table)


def _request(table: Table) -> Request:
    return Request(
        model=table["model"],
        seed=int(table["seed"]),
        role=table["role"],
        under=table["under"],
        left={resource: int(amount) for resource, amount in table["left"].items()},
        max_tokens=int(table["max_tokens"]),
        messages=tuple(Message(each["role"], "\n".join(each["text"])) for each in table["messages"]),
        schema=table["schema"],
        files=table.get("files", {}),
    )
