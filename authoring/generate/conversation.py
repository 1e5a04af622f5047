"""The bounded rounds of asking a model, in which each refusal is handed back."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TypeVar

from ...report.agent import Tokens
from ...report.diagnostic import Diagnostic, InputError
from ...report.words import counted
from ...scene.rules import BAD_REPLY
from ...specs.recipe import Exchange, Message, Request
from ..rules import GAVE_UP, OTHER_MODEL
from .prompts import refusal_message
from .providers.apis import AskModel, Reply, is_served_as, served_name

MAX_TOKENS = 8192
_LONGEST_ECHO = 16_000  # Characters of a refused reply that go back with its refusal.
T = TypeVar("T")


@dataclass
class Conversation:
    ask: AskModel
    rounds: int
    asked: list[str | None] = field(default_factory=list)  # The part that each request was for. None is the plan.
    counts: list[tuple[str | None, tuple[int, int] | None]] = field(default_factory=list)  # Of each reply's tokens.

    def settle(self, part: str | None, request: Request, accept: Callable[[Exchange], T]) -> T:
        """`accept` refuses by raising `InputError`, as this does when the rounds are spent."""
        faults, cut_short = (), 0
        for _ in range(self.rounds):
            self.asked.append(part)
            reply = self.ask(request)
            self.counts.append((part, reply.tokens))
            if other := other_model(request, reply):
                raise InputError(other)
            if reply.stop == "cut short":
                cut_short += 1
            try:
                return accept(Exchange(request, whole_text(request, reply)))
            except InputError as error:
                faults = error.diagnostics
                request = continued(request, reply.text[:_LONGEST_ECHO], refusal_message(faults))
        who = "the planner" if part is None else f"the builder of `{part}`"
        message = f"{who} gave no reply that could be accepted in {counted(self.rounds, 'round')}"
        # Their places are in a draft that the user never sees, and a reply's faults are no fault of the input.
        last = (replace(each, _place=None, _unjudged=False) for each in faults)
        advice = "Nothing was written."
        if cut_short:
            message += f", and {counted(cut_short, 'reply was', 'replies were')} cut short"
            advice += f" {more_tokens(request.max_tokens)}"
        raise InputError(*last, GAVE_UP.at(None, message, help=advice))

    def tokens(self, part: str | None = None) -> Tokens | None:
        """Of one part, or of everything. None unless the provider counted every reply."""
        counts = [count for name, count in self.counts if part in (None, name)]
        known = [count for count in counts if count is not None]
        return Tokens(*map(sum, zip(*known, strict=True))) if known and known == counts else None


def continued(request: Request, reply: str, answer: Message) -> Request:
    echo = Message("assistant", reply.strip() or "(nothing)")  # Anthropic refuses an empty turn.
    return replace(request, messages=(*request.messages, echo, answer))


def more_tokens(limit: int) -> str:
    return f"Raise `--max-tokens` from {limit:,}: a model's reasoning counts toward it."


def whole_text(request: Request, reply: Reply) -> str:
    if reply.stop == "cut short":
        raise BAD_REPLY.error(
            None, f"the reply was cut short, at a limit of {request.max_tokens:,} tokens", help="It must be shorter."
        )
    if reply.stop == "declined":
        raise BAD_REPLY.error(None, "the model, or its provider's filter, declined to reply")
    return reply.text


def other_model(request: Request, reply: Reply) -> Diagnostic | None:
    if reply.model is None or is_served_as(request.model, reply.model):
        return None
    return OTHER_MODEL.at(
        None,
        f"`{served_name(request.model)}` was asked, and `{reply.model[:120]}` answered",
        data={"model": request.model, "reported": reply.model[:120]},
        help="Pin the one that answered, or have a local server give its model the pinned name.",
    )
