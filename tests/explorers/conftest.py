import pytest


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a notebook's exported page from a file. A request or a script error fails the test."""
    from prcbook.exporting.export import render
    from tests.explorers.screen import Screen

    contexts, problems = [], []

    def visit(notebook, **options):
        (file := tmp_path / "page.html").write_bytes(render(notebook, "html"))
        options = {"viewport": {"width": 1100, "height": 1900}, "offline": True, **options}
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.route("http*://**", lambda route: (problems.append(route.request), route.abort()))
        page.on("pageerror", lambda error: problems.append(error.stack))
        page.goto(file.as_uri())
        page.wait_for_function("!document.querySelector('.explorer:not([data-alive])')")
        page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
        return Screen(page.locator(".explorer").first)

    yield visit
    for context in contexts:
        context.close()
    assert problems == []


@pytest.fixture
def explore(visit):
    """Opens the exported explorer of an evaluation or an operating point."""
    from tests.explorers.cases import notebook_of

    return lambda judged, browser=None, **given: visit(
        notebook_of(judged, **given), **browser or {}
    )
