"""A provider on loopback, which answers from a script."""

import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MODEL, SERVED = "openai@toy@2026-03-01", "toy-2026-03-01"
USAGE = {"prompt_tokens": 1000, "completion_tokens": 50}
VARIABLES = ("OPENAI_API_KEY", "OPENAI_BASE_URL", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL")


@dataclass
class Answer:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


def completion(reply, finish="stop", model=SERVED, **message):
    text = reply if isinstance(reply, str | None) else json.dumps(reply)
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": text, **message}}
    return Answer({"object": "chat.completion", "model": model, "choices": [choice], "usage": USAGE})


def plan(**weights):
    return completion(
        {"parts": [{"name": name, "purpose": f"The {name}.", "weight": n} for name, n in weights.items()]}
    )


def crew(**builders):
    """A plan that gives each part to a builder. Those that take a share get the same."""
    parts = [
        {"name": name, "builder": to, "purpose": f"The {name}.", "weight": int(to in ("scene", "layout", "grammar"))}
        for name, to in builders.items()
    ]
    return completion({"parts": parts})


def edits(*each, **more):
    return completion({"edits": list(each), **more})


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.asked.append({"path": self.path, "headers": self.headers, "body": body})
        answer = self.server.script.pop(0) if self.server.script else Answer({"error": "the script is over"}, 400)
        if callable(answer) and (answer := answer()) is None:
            return
        data = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        self.send_response(answer.status)
        for name, value in ({"Content-Length": str(len(data))} | answer.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def do_GET(self):
        self.server.asked.append({"path": self.path, "headers": self.headers})

    def log_message(self, *_):
        pass


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.script, self.asked = f"http://127.0.0.1:{self.server_port}", [], []

    def handle_error(self, *_):
        """A client may hang up, as it does on an endless reply."""

    def said(self, number, turn=-1):
        return self.asked[number]["body"]["messages"][turn]["content"]


@contextmanager
def serving():
    with Provider() as provider:
        threading.Thread(target=provider.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield provider
        finally:
            provider.shutdown()
