import pytest


@pytest.fixture(params=["codex", "gemini"])
def agent(request):
    return request.getfixturevalue(request.param)
