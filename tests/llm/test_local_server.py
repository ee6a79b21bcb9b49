"""Against a real llama.cpp server. It proves the protocol, and nothing about quality.

PLASTICITY_TEST_GGUF=/path/to/a-small-instruct-model.gguf pytest tests/llm/test_local_server.py
"""

import os
import socket
import subprocess
import time
import urllib.request
from typing import Literal

import msgspec
import pytest

from plasticity.domain.settings import ModelSettings
from plasticity.learn.budgeted import budgeted_model
from plasticity.learn.extraction import Findings
from plasticity.llm.model import ModelError, Request
from plasticity.store.spend import Spend

WEIGHTS = os.environ.get("PLASTICITY_TEST_GGUF", "")
pytestmark = [
    pytest.mark.optin,
    pytest.mark.skipif(not WEIGHTS, reason="set PLASTICITY_TEST_GGUF to run it"),
]


class Colour(msgspec.Struct):
    name: Literal["blue", "red"]


@pytest.fixture
def url(need):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    options = ["-m", WEIGHTS, "--host", "127.0.0.1", "--port", port, "-c", "4096", "--temp", "0"]
    with subprocess.Popen([need("llama-server"), *options]) as server:
        try:
            while not is_ready(port):
                assert server.poll() is None, "llama-server has ended"
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def is_ready(port):
    try:
        with urllib.request.urlopen(f"http://127.0.0.1:{port}/health", timeout=5):
            return True
    except OSError:
        return False


def test_a_real_server_keeps_to_a_schema_and_reports_truncation(machine, url):
    store = machine.configure(
        f'[model]\nbackend = "openai"\nname = "local"\nbase_url = "{url}"\ntimeout = 600'
    )
    Spend(store.db).agree(store.config[ModelSettings])
    model = budgeted_model(store)

    answer = model.ask(Request("test", "Name its colour, as JSON.", "the sky", Colour, 100))
    assert (answer.value.name in ("blue", "red"), answer.cost) == (True, 0)
    # It accepts the extraction schema, or this would be refused instead of cut off.
    with pytest.raises(ModelError) as raised:
        model.ask(Request("test", "Report what you find.", "use pnpm", Findings, 4))
    assert raised.value.kind == "truncated"
