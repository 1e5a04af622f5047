import threading
import time
from email.utils import formatdate

import pytest

from magicengine.authoring.generate.providers import connect as transport
from magicengine.authoring.generate.providers.apis import ANTHROPIC, OPENAI, Reply, is_served_as
from magicengine.authoring.generate.providers.connect import connect, endpoint_of
from magicengine.report.diagnostic import InputError
from magicengine.specs.recipe import Message, Request
from support.providers import MODEL, SERVED, Answer, completion, serving

KEY, CLAUDE = "sk-test-0123456789abcdef", "anthropic@toy@2026-03-01"
TURNS = (Message("system", "Be brief."), Message("user", "Hello."))


def ask(provider, *script, model=MODEL):
    provider.script += script
    asking = connect(model, provider.url, {"OPENAI_API_KEY": KEY, "ANTHROPIC_API_KEY": f"{KEY}\n"})
    return asking(Request(model, 7, "builder", None, {}, 99, TURNS, '{"type": "object"}'))


def failure(*args, **more):
    with pytest.raises(InputError) as raised:
        ask(*args, **more)
    return raised.value.diagnostics[0]


def error(status, headers=None, **fields):
    return Answer({"error": {"message": "No.", **fields}}, status, headers or {})


def message(stop, *blocks):
    return Answer({"type": "message", "model": SERVED, "content": blocks, "stop_reason": stop})


def test_the_openai_request(provider):
    assert ask(provider, completion("Hi.")) == Reply("Hi.", "finished", SERVED, (1000, 50))
    (sent,) = provider.asked
    assert (sent["path"], sent["headers"]["Authorization"]) == ("/chat/completions", f"Bearer {KEY}")
    assert sent["body"] == {
        "model": SERVED,
        "messages": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hello."}],
        "seed": 7,
        "max_completion_tokens": 99,
        "response_format": {"type": "json_schema", "json_schema": {"name": "builder", "schema": {"type": "object"}}},
    }


def test_anthropic_counts_cached_tokens_apart(provider):
    usage = {"input_tokens": 5, "cache_read_input_tokens": 90, "cache_creation_input_tokens": None, "output_tokens": 2}
    assert ask(provider, Answer(message("end_turn").body | {"usage": usage}), model=CLAUDE).tokens == (95, 2)


def test_the_anthropic_request_has_no_seed_and_only_text_is_read(provider):
    blocks = {"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "H"}, {"type": "text", "text": "i."}
    assert ask(provider, message("end_turn", *blocks), model=CLAUDE) == Reply("Hi.", "finished", SERVED)
    (sent,) = provider.asked
    assert (sent["path"], sent["headers"]["Authorization"]) == ("/v1/messages", f"Bearer {KEY}")
    assert sent["headers"]["anthropic-version"] == "2026-10-21"
    turns = [{"role": "user", "content": "Hello."}]
    assert sent["body"] == {"model": SERVED, "max_tokens": 99, "system": "Be brief.", "messages": turns}


@pytest.mark.parametrize(
    ("model", "answer", "stop"),
    [
        (MODEL, completion("{", "length"), "cut short"),
        (MODEL, completion(None, "content_filter"), "declined"),
        (MODEL, completion(None, refusal="I cannot."), "declined"),
        (CLAUDE, message("max_tokens"), "cut short"),
        (CLAUDE, message("model_context_window_exceeded"), "cut short"),
        (CLAUDE, message("refusal"), "declined"),
    ],
)
def test_stop_reasons(provider, model, answer, stop):
    assert ask(provider, answer, model=model).stop == stop


@pytest.mark.parametrize("status", [408, 409, 429, 500, 503, 529])
def test_passing_faults_are_retried_with_growing_waits(provider, waits, status):
    assert ask(provider, error(status), error(status), completion("Hi.")).text == "Hi."
    assert 0.375 <= waits[0] <= 0.5 < waits[1] <= 1


def test_a_dropped_connection_and_half_a_body_are_retried(provider):
    half = Answer(b'{"choices"', headers={"Content-Length": "500"})
    assert ask(provider, lambda: None, half, completion("Hi.")).text == "Hi."


def test_retries_are_bounded(provider):
    found = failure(provider, *[error(529)] * 9)
    assert (found.message, len(provider.asked)) == ("127.0.0.1 answered 529 in 4 attempts: No.", 4)


def test_a_retry_after_that_is_no_time_gives_the_usual_wait(provider, waits):
    ask(provider, error(429, {"Retry-After": "soon"}), error(429, {"Retry-After": "1.5"}), completion("Hi."))
    assert 0.375 <= waits[0] <= 0.5 and waits[1] == 1.5


def test_retry_after_in_each_form(provider, waits):
    date = formatdate(time.time() + 100, usegmt=True)
    forms = {"Retry-After": "3"}, {"retry-after-ms": "250", "Retry-After": "1"}, {"Retry-After": date}
    ask(provider, *(error(429, headers) for headers in forms), completion("Hi."))
    assert waits[:2] == [3, 0.25] and 50 < waits[2] <= 100


@pytest.mark.parametrize(
    "answer",
    [
        *map(error, (400, 401, 402, 403, 404, 413)),
        error(429, code="insufficient_quota"),
        error(429, type="rate_limit_error", details={"error_code": "enforced_spend_limit_reached"}),
        error(429, {"Retry-After": "3600"}),
        error(500, {"x-should-retry": "false"}),
        *map(Answer, (b"<html>", {"choices": []}, [], {"choices": [{"message": {"content": 3}}]}, b"[" * 9999)),
        Answer(b" " * (transport.MOST_BYTES + 1)),
        Answer(b" " * (transport.MOST_BYTES + 1), 503),
        Answer(b""),
    ],
)
def test_what_waiting_cannot_mend_is_not_retried(provider, answer):
    assert (failure(provider, answer).code, len(provider.asked)) == ("generate/provider", 1)


def test_a_silent_server_times_out(provider, monkeypatch):
    monkeypatch.setattr(transport, "TIMEOUT", 0.05)
    done = threading.Event()
    found = failure(provider, *[lambda: done.wait(30) and None] * 4)
    done.set()
    assert "gave no answer in 4 attempts: timed out" in found.message


@pytest.mark.parametrize("status", [302, 307])
def test_a_redirect_is_not_followed(provider, status):
    with serving() as elsewhere:
        assert failure(provider, Answer({}, status, {"Location": elsewhere.url})).code == "generate/endpoint"
        assert elsewhere.asked == []


def test_a_proxy_is_not_used_for_loopback(provider, monkeypatch):
    with serving() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        assert (ask(provider, completion("Hi.")).text, proxy.asked) == ("Hi.", [])


def test_a_key_that_comes_back_is_hidden(provider):
    assert failure(provider, error(400, message=f"Bad {KEY}.")).message.endswith("400: Bad [key].")
    assert KEY[:9] not in repr(failure(provider, error(401, message=f"Bad key {KEY[:9]}***.")))
    assert ask(provider, completion(f"It is {KEY}.")).text == "It is [key]."


@pytest.mark.parametrize(
    ("url", "key", "cause"),
    [
        ("http://models.invalid/v1", KEY, "unencrypted"),
        ("http://localhost.invalid/v1", KEY, "unencrypted"),
        (f"https://me:{KEY}@models.invalid", "", "no user"),
        (f"https://models.invalid?key={KEY}", "", "no user"),
        ("file:///models", "", "URL"),
        ("localhost:8080", "", "URL"),
        ("http://localhost:port", "", "URL"),
        ("", KEY, "URL"),
        ("http://localhost", f"{KEY}\nHost: a", "a character"),
        (None, "", "is not set"),
    ],
)
def test_endpoints_are_refused_before_any_connection(url, key, cause):
    with pytest.raises(InputError, match=cause) as raised:
        endpoint_of(OPENAI, url, {"OPENAI_API_KEY": key})
    assert KEY not in repr(raised.value.diagnostics)


def test_each_provider_has_its_own_key_and_address():
    environment = {"OPENAI_API_KEY": KEY, "ANTHROPIC_BASE_URL": "http://models.invalid/"}
    found = endpoint_of(ANTHROPIC, None, environment)
    assert (found.url, found.key) == ("http://models.invalid/v1/messages", "")
    assert KEY not in repr(endpoint_of(OPENAI, "http://[::1]:8080/v1", environment))


def test_which_reported_names_are_the_pinned_model():
    assert all(is_served_as(MODEL, name) for name in (SERVED, f"acme/{SERVED}", "models/Toy-2026-03-01.gguf"))
    assert not any(is_served_as(MODEL, name) for name in ("toy", "toy-2026-04-01", f"mini-{SERVED}", f"{SERVED}-b"))
    assert is_served_as("openai@toy:@8b-q4", "toy:8b-q4")
