import pytest

from plasticity.web.server import create_app
from plasticity.web.visit import Access, Site
from tests.support.browser import DESKTOP, PHONE, chromium

ORIGIN = "http://127.0.0.1:8765"


class Visitor:
    """A browser without the browser: the real app, called in this process."""

    def __init__(self, machine, approving=True):
        self.access = Access([ORIGIN], approving)
        self.app = create_app(Site(machine.paths, self.access))
        self.client = self.app.test_client()
        self.client.get(self.access.link(ORIGIN))

    def get(self, path):
        return self.client.get(ORIGIN + path)

    def post(self, path, body=None, **headers):
        headers = {"X-CSRF-Token": self.access.csrf, "Origin": ORIGIN, **headers}
        return self.client.post(ORIGIN + path, json=body, headers=headers)


@pytest.fixture
def visit(machine):
    return lambda **options: Visitor(machine, **options)


@pytest.fixture(scope="module")
def browser(need, tmp_path_factory):
    program = need("chromium", "chromium-browser", "google-chrome")
    with chromium(program, tmp_path_factory.mktemp("chromium")) as running:
        yield running


@pytest.fixture(params=["phone", "desktop"])
def size(request):
    return {"phone": PHONE, "desktop": DESKTOP}[request.param]


@pytest.fixture
def new_page(browser):
    """Any script error or breach of the content security policy fails the test."""
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    contexts, errors = [], []

    def make(size=DESKTOP):
        contexts.append(browser.new_context(**size))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda line: "Policy" in line.text and errors.append(line.text))
        return page

    yield make
    for context in contexts:
        context.close()
    assert errors == []
