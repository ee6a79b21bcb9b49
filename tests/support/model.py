"""A scripted model on loopback, for the agents' real programs to talk to."""

import json
import threading
import time
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]
DUMMY_KEY = "dummy-key-for-the-loopback-mock"


@dataclass(frozen=True)
class Turn:
    """One scripted model reply. Each is served once, in list order.

    A turn with `agent` set goes to a subagent whose request contains that text.
    Other turns go to the main thread. With no turn left, the reply is "ok".
    """

    blocks: Sequence[Json] = ()
    agent: str | None = None
    delay: float = 0.0
    status: int = 200
    input_tokens: int = 1000


def text(value: str) -> Json:
    return {"type": "text", "text": value}


def tool(name: str, /, **arguments: Any) -> Json:
    return {"type": "tool_use", "name": name, "input": arguments}


def say(value: str) -> Turn:
    return Turn([text(value)])


def call(name: str, /, **arguments: Any) -> Turn:
    return Turn([tool(name, **arguments)])


@dataclass(frozen=True)
class Request:
    """One POST to /v1/messages, as the model would have received it. Other APIs subclass it."""

    path: str
    headers: Mapping[str, str]
    body: Json

    @property
    def is_for_a_model(self) -> bool:
        return self.path == "/v1/messages"

    @property
    def is_side_call(self) -> bool:
        """Interactive sessions also ask for a title; that must not use up a turn."""
        return "format" in self.body.get("output_config", {})

    @property
    def agent_id(self) -> str | None:
        """The subagent that sent it (same id as in hook payloads), else None."""
        return self.headers.get("x-claude-code-agent-id")

    @property
    def text(self) -> str:
        """Every string in the system prompt and messages, unescaped."""
        return "\n".join(strings([self.body.get("system"), self.body.get("messages")]))

    def answer(self, turn: Turn) -> tuple[str, str]:
        """The content type and the body."""
        return event_stream(_events(turn, self.body["model"]))


def event_stream(events: Iterable[Json]) -> tuple[str, str]:
    lines = (f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    return "text/event-stream", "".join(lines)


def strings(node: Any) -> Iterator[str]:
    if isinstance(node, str):
        yield node
    elif isinstance(node, (dict, list)):
        for child in node.values() if isinstance(node, dict) else node:
            yield from strings(child)


def _events(turn: Turn, model: str) -> Iterator[Json]:
    usage = {"input_tokens": turn.input_tokens, "output_tokens": 1}
    message: Json = {
        "id": f"msg_{uuid.uuid4().hex[:24]}",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": [],
        "stop_reason": None,
        "usage": usage,
    }
    yield {"type": "message_start", "message": message}
    stop = "end_turn"
    for index, block in enumerate(turn.blocks):
        if block["type"] == "tool_use":
            stop = "tool_use"
            start = {"id": f"toolu_{uuid.uuid4().hex[:24]}", **block, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        else:
            start, delta = text(""), {"type": "text_delta", "text": block["text"]}
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 50}}
    yield {"type": "message_stop"}


@contextmanager
def mock_api(turns, api=Request) -> Iterator[tuple[str, list[Request]]]:
    """Serve `turns` on 127.0.0.1. Yields the base URL and the live request log.

    `turns` is a list, or a function from a request to its turn.
    """
    pending, lock = [] if callable(turns) else list(turns), threading.Lock()
    requests: list[Request] = []

    def reply_to(request: Request) -> Turn:
        with lock:
            requests.append(request)
            if not request.is_side_call:
                if callable(turns):
                    return turns(request)
                for index, turn in enumerate(pending):
                    if (turn.agent is None) != (request.agent_id is None):
                        continue
                    if turn.agent is None or turn.agent in request.text:
                        return pending.pop(index)
        return say("ok")

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            raw = self.rfile.read(int(self.headers.get("content-length", 0)))
            headers = {name.lower(): value for name, value in self.headers.items()}
            is_json = "json" in headers.get("content-type", "")
            request = api(self.path.split("?")[0], headers, json.loads(raw) if is_json else {})
            if not request.is_for_a_model:
                self.send(404, "application/json", "{}")
                return
            turn = reply_to(request)
            time.sleep(turn.delay)
            if turn.status != 200:
                error = {"type": "api_error", "code": turn.status, "message": "scripted"}
                body = json.dumps({"type": "error", "error": error})
                self.send(turn.status, "application/json", body)
                return
            self.send(200, *request.answer(turn))

        def send(self, status: int, content_type: str, body: str) -> None:
            try:
                self.send_response(status)
                self.send_header("content-type", content_type)
                self.send_header("content-length", str(len(body.encode())))
                self.end_headers()
                self.wfile.write(body.encode())
            except ConnectionError:  # the user interrupted the turn
                pass

        def log_message(self, format: str, *args: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()
