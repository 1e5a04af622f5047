"""From `provider@name@version` to a model that can be asked: where requests go, with what key, and how they retry."""

import ipaddress
import json
import re
import ssl
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from http.client import HTTPException, HTTPResponse, IncompleteRead
from typing import Any
from urllib.parse import urlsplit
from urllib.request import HTTPHandler, HTTPSHandler, OpenerDirector, ProxyHandler
from urllib.request import Request as HttpRequest

import urllib3
from urllib3.exceptions import InvalidHeader

from ....report.diagnostic import InputError
from ....report.words import byte_size, suggestion
from ....scene.provenance import is_pinned
from ....scene.rules import UNPINNED
from ....specs.recipe import Request
from ...rules import BAD_REQUEST, ENDPOINT, PROVIDER
from .apis import ANTHROPIC, OPENAI, Api, AskModel, Reply, Service

_VISIBLE = re.compile(r"[!-~]*")
_SHORTEST_SECRET = 8  # Local servers are given keys such as `x` or `none`, which are also ordinary words.
ATTEMPTS, MOST_BYTES = 4, 4 << 20
TIMEOUT, LONGEST_WAIT = 600.0, 120.0  # Seconds.
_NO_ANSWER = 0  # The status, if the connection failed.
_PASSING = (_NO_ANSWER, 408, 409, 429, *range(500, 600))
_RETRY_HEADERS = ("retry-after", "retry-after-ms", "x-should-retry")
_OUT_OF_MONEY = re.compile("insufficient_quota|billing|spend_limit")  # These come as 429 too, and waiting is no help.
_APIS = {"openai": OPENAI, "anthropic": ANTHROPIC}


@dataclass(frozen=True)
class Endpoint:
    url: str
    host: str
    key_variable: str
    key_header: str
    key: str = field(repr=False)

    @property
    def is_loopback(self) -> bool:
        with suppress(ValueError):
            return ipaddress.ip_address(self.host).is_loopback
        return self.host == "localhost"

    def without_key(self, text: str) -> str:
        """In any spelling that JSON has for it, because a reply is decoded once more before it is written."""
        if len(self.key) < _SHORTEST_SECRET:
            return text
        return re.sub("".join(rf"(?:\\?{re.escape(c)}|\\u(?i:{ord(c):04x}))" for c in self.key), "[key]", text)


def endpoint_of(api: Service, given: str | None, environment: Mapping[str, str]) -> Endpoint:
    """Raises `InputError`, which never quotes the URL, since a secret may have been put there."""
    base = (given if given is not None else environment.get(api.url_variable) or api.default_url).strip().rstrip("/")
    key = environment.get(api.key_variable, "").strip()
    if not (host := _host(base)):
        message = "the endpoint must be an `https://` or `http://` URL, with no user, password or query"
        raise ENDPOINT.error(None, message, help=f"It is `--endpoint`, or else `{api.url_variable}`.")
    if not _VISIBLE.fullmatch(key):
        raise ENDPOINT.error(None, f"`{api.key_variable}` holds a space, or a character that no key has")
    if not key and base == api.default_url:
        raise ENDPOINT.error(None, f"`{api.key_variable}` is not set", help="Set it, or give a local `--endpoint`.")
    endpoint = Endpoint(base.removesuffix(api.path) + api.path, host, api.key_variable, api.key_header, key)
    if key and urlsplit(base).scheme == "http" and not endpoint.is_loopback:
        message = f"`{api.key_variable}` would travel to {host} unencrypted"
        raise ENDPOINT.error(None, message, help="Use `https://`, or unset the key if that server needs none.")
    return endpoint


def _host(url: str) -> str | None:
    with suppress(ValueError):
        parts = urlsplit(url)
        is_plain = _VISIBLE.fullmatch(url) and "@" not in parts.netloc and not re.search(r"[?#\\]", url)
        if is_plain and parts.scheme in ("http", "https") and parts.port != 0 and parts.hostname:
            return parts.hostname.encode("idna").decode()
    return None


class _Retry(urllib3.Retry):
    def get_retry_after(self, response: urllib3.BaseHTTPResponse) -> float | None:
        """Providers also state fractions of a second."""
        for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
            with suppress(ValueError):
                if (seconds := float(response.headers.get(name, "")) * unit) > 0:
                    return seconds
        with suppress(InvalidHeader):
            return super().get_retry_after(response)
        return None


def post(endpoint: Endpoint, headers: Mapping[str, str], body: object) -> bytes:
    """The body that comes back. Raises `InputError`.

    The loop is ours, because urllib3's own would read a refusal's body with no limit, and could not look into it.
    """
    # Counting each attempt as it starts gives the first retry a wait too.
    retry = _Retry(total=ATTEMPTS, backoff_factor=0.2, backoff_jitter=0.1).increment()
    while not 200 <= (answer := _send(endpoint, headers, body)).status < 300:
        wait = retry.get_retry_after(answer) or 0
        if not retry.total or wait > LONGEST_WAIT or not _may_pass(answer):
            raise _failure(endpoint, answer, len(retry.history), wait)
        retry = retry.increment(response=answer)
        retry.sleep(answer)
    return answer.data or b""


def _send(endpoint: Endpoint, headers: Mapping[str, str], body: object) -> urllib3.HTTPResponse:
    """By urllib, which finds the system's proxy."""
    opener = OpenerDirector()  # With no handler for redirects, which would take the key along.
    for handler in (ProxyHandler({} if endpoint.is_loopback else None), HTTPHandler(), HTTPSHandler()):
        opener.add_handler(handler)
    sent = {**headers, "Content-Type": "application/json", "User-Agent": "magicengine"}
    if endpoint.key:
        sent[endpoint.key_header] = f"Bearer {endpoint.key}" if endpoint.key_header == "Authorization" else endpoint.key
    deadline = time.monotonic() + TIMEOUT
    try:
        with opener.open(HttpRequest(endpoint.url, json.dumps(body).encode(), sent), timeout=TIMEOUT) as response:
            data = _read(endpoint, response, deadline)
    except (OSError, HTTPException) as error:
        cause = getattr(error, "reason", error)
        if isinstance(cause, ssl.SSLCertVerificationError):
            raise ENDPOINT.error(None, f"{endpoint.host} has no valid certificate: {cause.verify_message}") from None
        return urllib3.HTTPResponse(json.dumps({"error": str(cause)}).encode(), status=_NO_ANSWER)
    waits = {name: response.headers[name] for name in _RETRY_HEADERS if name in response.headers}
    return urllib3.HTTPResponse(data, waits, response.status)


def _read(endpoint: Endpoint, response: HTTPResponse, deadline: float) -> bytes:
    """A socket's timeout starts again with each byte, so a trickle needs a deadline too."""
    data = bytearray()
    while chunk := response.read1(1 << 16):
        data += chunk
        if len(data) > MOST_BYTES:
            raise PROVIDER.error(None, f"{endpoint.host} sent more than the {byte_size(MOST_BYTES)} that is read")
        if time.monotonic() > deadline:
            raise TimeoutError("timed out")
    if response.length:
        raise IncompleteRead(bytes(data), response.length)
    return bytes(data)


def _json_in(data: bytes | None) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(data or b"")
    return None


def _error_in(answer: urllib3.HTTPResponse) -> dict[str, Any]:
    """ElevenLabs calls it `detail`, and there lists the faults of a request that does not fit its schema."""
    error = body.get("error", body.get("detail")) if isinstance(body := _json_in(answer.data), dict) else None
    if isinstance(error, list) and error and isinstance(error[0], dict):
        return {"message": error[0].get("msg")}
    return error if isinstance(error, dict) else {"message": error}


def _may_pass(answer: urllib3.HTTPResponse) -> bool:
    kind = " ".join(str(_error_in(answer).get(key)) for key in ("type", "code", "details"))
    if answer.status in (401, 402, 403) or _OUT_OF_MONEY.search(kind):
        return False
    if (stated := answer.headers.get("x-should-retry")) in ("true", "false"):
        return stated == "true"
    return answer.status in _PASSING


def _failure(endpoint: Endpoint, answer: urllib3.HTTPResponse, attempts: int, wait: float) -> InputError:
    if 300 <= answer.status < 400:
        message = f"{endpoint.host} answered with a redirect ({answer.status}), which is not followed"
        return ENDPOINT.error(None, message, help="Give the final address as `--endpoint`.")
    message = f"{endpoint.host} answered {answer.status}" if answer.status else f"{endpoint.host} gave no answer"
    if attempts > 1:
        message += f" in {attempts} attempts"
    advice = f"It asks for a wait of {wait:.0f} s. Try again then." if wait > LONGEST_WAIT else None
    if answer.status == 401 and _error_in(answer).get("status") != "quota_exceeded":  # It quotes part of the key.
        advice = f"Check `{endpoint.key_variable}`."
    elif isinstance(said := _error_in(answer).get("message"), str):
        message += f": {' '.join(endpoint.without_key(said).split())[:300]}"
    return InputError(PROVIDER.at(None, message, data={"status": answer.status or None}, help=advice))


def connect(model: str, url: str | None, environment: Mapping[str, str]) -> AskModel:
    """Sends nothing yet. Raises `InputError`."""
    if not (is_pinned(model) and model.isprintable()):
        advice = "Write `provider@name@version`, such as `openai@gpt-4o@2024-08-06`."
        raise UNPINNED.error(None, f"`{model[:80]}` is no fixed version of a model", help=advice)
    if (provider := model.partition("@")[0]) not in _APIS:
        advice = f"{suggestion(provider, _APIS)} For any server with OpenAI's API, use `openai` and `--endpoint`."
        raise BAD_REQUEST.error(None, f"no provider is named `{provider[:80]}`", help=advice)
    return partial(_ask, _APIS[provider], endpoint_of(_APIS[provider], url, environment))


def _ask(api: Api, endpoint: Endpoint, request: Request) -> Reply:
    def storable(text: str) -> str:
        return endpoint.without_key(text).encode("utf-8", "replace").decode()

    try:
        reply = api.reply(_json_in(post(endpoint, api.headers, api.body(request))))
        return Reply(storable(reply.text), reply.stop, storable(reply.model) if reply.model else None, reply.tokens)
    except (LookupError, TypeError, AttributeError, ValueError):
        message = f"what {endpoint.host} sent is not a reply of `{api.path}`"
        raise PROVIDER.error(None, message, help="Check the endpoint, and the provider in `--model`.") from None
