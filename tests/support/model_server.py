"""One scripted loopback server that speaks the Messages API and the Chat Completions API."""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.model import Turn, _events, text, tool


@dataclass
class Server:
    """Set its fields to script the reply to every request."""

    answer: object = None
    """A JSON value, or a function from the request's body to one."""
    prose: str = ""
    status: int = 200
    truncated: bool = False
    refuses: bool = False
    hang: str = ""
    """`silent`, or `dripping` for a reply that never ends."""
    input_tokens: int = 1000
    url: str = ""
    bodies: list = field(default_factory=list)
    keys: list = field(default_factory=list)
    """What each request paid with."""
    asked: threading.Event = field(default_factory=threading.Event)
    closing: threading.Event = field(default_factory=threading.Event)

    def value(self, body):
        return self.answer(body) if callable(self.answer) else self.answer

    def words(self, body):
        whole = self.prose or json.dumps(self.value(body))
        return whole[: len(whole) // 2] if self.truncated else whole

    def messages(self, body):
        as_tool = body.get("tools") and not (self.prose or self.truncated or self.refuses)
        block = tool("StructuredOutput", **self.value(body)) if as_tool else text(self.words(body))
        turn = Turn([block], input_tokens=self.input_tokens)
        stream = list(_events(turn, body["model"]))
        if self.truncated or self.refuses:
            stream[-2]["delta"]["stop_reason"] = "refusal" if self.refuses else "max_tokens"
        return "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in stream)

    def completion(self, body):
        choice = {
            "message": {"role": "assistant", "content": self.words(body)},
            "finish_reason": "length" if self.truncated else "stop",
        }
        if self.refuses:
            choice["message"] |= {"content": None, "refusal": "No."}
        usage = {"prompt_tokens": self.input_tokens, "completion_tokens": 50}
        return json.dumps({"choices": [choice], "usage": usage})


@contextmanager
def serve():
    script = Server()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            script.bodies.append(body)
            script.keys.append(self.headers["x-api-key"] or self.headers["authorization"])
            script.asked.set()
            with suppress(ConnectionError):
                self.reply(body, streams=self.path.startswith("/v1/messages"))

        def reply(self, body, streams):
            if script.hang == "silent":
                script.closing.wait()
                return
            self.send_response(script.status)
            streams = streams and script.status == 200
            self.send_header("content-type", "text/event-stream" if streams else "application/json")
            self.end_headers()
            while script.hang and not script.closing.wait(0.05):
                self.wfile.write(b"\n")
            if script.status != 200:
                error = {"type": "error", "error": {"type": "api_error", "message": "scripted"}}
                self.wfile.write(json.dumps(error).encode())
            elif not script.hang:
                self.wfile.write((script.messages if streams else script.completion)(body).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        script.url = f"http://127.0.0.1:{server.server_port}"
        try:
            yield script
        finally:
            script.closing.set()
            server.shutdown()
