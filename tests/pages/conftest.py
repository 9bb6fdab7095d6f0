import pytest


@pytest.fixture(autouse=True)
def state_folder(tmp_path_factory, monkeypatch):
    """Where the servers of a test keep their secret, instead of in the user's home."""
    folder = tmp_path_factory.mktemp("state")
    monkeypatch.setenv("XDG_STATE_HOME", str(folder))
    return folder


@pytest.fixture
def new_page(browser):
    """Opens an address in a fresh profile, or in another tab of `beside`'s. Script errors fail the test."""
    contexts, errors = [], []

    def open_page(url, beside=None):
        if beside is None:
            contexts.append(browser.new_context())
        page = (beside.context if beside else contexts[-1]).new_page()
        page.on("pageerror", errors.append)
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not errors
