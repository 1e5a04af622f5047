"""OpenAI's and Anthropic's APIs, and the one interface that a model stands behind."""

import json
from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from ....specs.recipe import Request

Stop = Literal["finished", "cut short", "declined"]


@dataclass(frozen=True)
class Reply:
    text: str
    stop: Stop = "finished"
    model: str | None = None  # As the provider names the one that answered.
    tokens: tuple[int, int] | None = None  # Read and written, if the provider counted them.


AskModel = Callable[[Request], Reply]  # Raises `InputError` if there is no reply at all.


@dataclass(frozen=True)
class Service:
    """Where a hosted service is, and how it takes its key."""

    default_url: str
    url_variable: str
    key_variable: str
    path: str
    key_header: str = field(default="Authorization", kw_only=True)


@dataclass(frozen=True)
class Api(Service):
    """What differs between providers of language models."""

    headers: Mapping[str, str]
    body: Callable[[Request], dict[str, Any]]
    reply: Callable[[Any], Reply]  # May raise whatever indexing a wrong shape does.


def served_name(model: str) -> str:
    """`openai@gpt-4o@2024-08-06` is served as `gpt-4o-2024-08-06`. A name that ends in `:` needs no hyphen."""
    name, _, version = model.partition("@")[2].rpartition("@")
    return f"{name}{'' if name.endswith(':') else '-'}{version}"


def is_served_as(model: str, reported: str) -> bool:
    """A gateway may put its own folder before the name, and a local server a file's suffix after it."""
    return f"/{reported.lower().removesuffix('.gguf')}".endswith(f"/{served_name(model).lower().rpartition('/')[2]}")


def _messages(request: Request, part_of: Callable[[str], dict[str, Any]]) -> list[dict[str, Any]]:
    """The pictures go before the text of the last one. `part_of` is given each in Base64."""
    messages: list[dict[str, Any]] = [{"role": role, "content": text} for role, text in request.messages]
    if request.pictures:
        parts = [part_of(b64encode(picture).decode()) for picture in request.pictures]
        messages[-1]["content"] = [*parts, {"type": "text", "text": messages[-1]["content"]}]
    return messages


def _openai_picture(png: str) -> dict[str, Any]:
    return {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{png}"}}


def _tokens(body: Any, inputs: Sequence[str], output: str) -> tuple[int, int] | None:
    """A reply is no worse for having no count, as some local servers' have none."""
    usage = body.get("usage")
    if not (isinstance(usage, dict) and all(type(usage.get(key)) is int for key in (inputs[0], output))):
        return None
    return sum(usage.get(key) or 0 for key in inputs), usage[output]


_OPENAI_STOPS: dict[str, Stop] = {"length": "cut short", "content_filter": "declined"}


def _openai_body(request: Request) -> dict[str, Any]:
    """For Chat Completions, which most local servers speak too."""
    # No temperature, which reasoning models refuse. The schema is not `strict`, which allows no open `attrs`.
    schema = {"name": request.role, "schema": json.loads(request.schema)}
    return {
        "model": served_name(request.model),
        "messages": _messages(request, _openai_picture),
        "seed": request.seed,
        "max_completion_tokens": request.max_tokens,
        "response_format": {"type": "json_schema", "json_schema": schema},
    }


def _openai_reply(body: Any) -> Reply:
    choice = body["choices"][0]
    message = choice["message"]
    stop = "declined" if message.get("refusal") else _OPENAI_STOPS.get(choice.get("finish_reason"), "finished")
    return Reply(
        message.get("content") or "", stop, body.get("model"), _tokens(body, ["prompt_tokens"], "completion_tokens")
    )


OPENAI = Api(
    "https://api.openai.com/v1",
    "OPENAI_BASE_URL",
    "OPENAI_API_KEY",
    "/chat/completions",
    {},
    _openai_body,
    _openai_reply,
)


_ANTHROPIC_HEADERS = {"anthropic-version": "2026-10-21"}
_ANTHROPIC_INPUTS = "input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"  # None holds another.
_ANTHROPIC_STOPS: dict[str, Stop] = {"end_turn": "finished", "stop_sequence": "finished", "refusal": "declined"}


def _anthropic_picture(png: str) -> dict[str, Any]:
    return {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": png}}


def _anthropic_body(request: Request) -> dict[str, Any]:
    """Messages takes no seed, so a request's seed is recorded and steers nothing."""
    return {
        "model": served_name(request.model),
        "max_tokens": request.max_tokens,
        "system": "\n".join(text for role, text in request.messages if role == "system"),
        "messages": [each for each in _messages(request, _anthropic_picture) if each["role"] != "system"],
    }


def _anthropic_reply(body: Any) -> Reply:
    text = "".join(block["text"] for block in body["content"] if block["type"] == "text")
    return Reply(
        text,
        _ANTHROPIC_STOPS.get(body["stop_reason"], "cut short"),
        body.get("model"),
        _tokens(body, _ANTHROPIC_INPUTS, "output_tokens"),
    )


ANTHROPIC = Api(
    "https://api.anthropic.com",
    "ANTHROPIC_BASE_URL",
    "ANTHROPIC_API_KEY",
    "/v1/messages",
    _ANTHROPIC_HEADERS,
    _anthropic_body,
    _anthropic_reply,
)
