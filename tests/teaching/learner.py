"""A learner's steps through two lessons, which are the same in JupyterLab and in a page."""

import pytest

expect = pytest.importorskip("playwright.sync_api").expect
SLOW = {"timeout": 60_000}


def form(page, text):
    return page.locator("prcbook-form", has_text=text)


def says(form, text):
    expect(form.get_by_role("status")).to_contain_text(text, **SLOW)


def answer(form, values):
    for name, value in values.items():
        (field := form.get_by_role("textbox", name=name)).fill(value)
    field.press("Enter")


def is_hidden(page, text):
    found = page.get_by_text(text).last
    found.wait_for(state="attached")
    return found.is_hidden()


def take_lesson_1(page, reload):
    counts = form(page, "False negatives")
    answer(counts, {"False positives": "65", "False negatives": "10"})
    says(counts, "1 of 2 right. False positives: That is everyone called sick.")
    answer(counts, {"False positives": "25"})
    says(counts, "✓ Right.")

    guess, result = form(page, "higher accuracy"), ("The cheap test wins", "finds 0 sick people")
    guess.get_by_role("button", name="Commit").click()
    says(guess, "Give an answer.")
    assert all(is_hidden(page, text) for text in result)
    guess.get_by_label("The blood test").press("Space")
    guess.get_by_label("The blood test").press("Enter")
    says(guess, "only counts right answers. The answer: The cheap test.")
    assert not any(is_hidden(page, text) for text in result)
    expect(guess.get_by_label("The cheap test")).to_be_disabled()
    form(page, "Accuracy of chance").get_by_role("textbox").fill("49/")

    reload()
    says(counts, "✓ Right.")
    says(guess, "Not this time.")
    expect(form(page, "Accuracy of chance").get_by_role("textbox")).to_have_value("49/")
    expect(page.get_by_text(result[0])).to_be_visible(**SLOW)
    assert is_hidden(page, "false alarms swamp")
    form(page, "very different").get_by_role("button", name="Skip").click()
    assert not is_hidden(page, "false alarms swamp")


def take_lesson_3(page, reload):
    matrix = form(page, "Truly 0")
    cells = [f"Truly {row}, Predicted {column}" for row in "01" for column in "01"]
    answer(matrix, dict(zip(cells, "3212", strict=True)))
    says(matrix, "Rows and columns are swapped.")
    answer(matrix, dict(zip(cells, "3122", strict=True)))
    says(matrix, "✓ Right.")

    assert is_hidden(page, "the price of a clean one")
    answer(form(page, "best recall with 90%"), {"Your answer": "50%"})
    assert not is_hidden(page, "the price of a clean one")

    dragged = form(page, "Follows the explorer")
    handle = page.get_by_role("slider", name="Threshold", exact=True).first
    for key, threshold, said in [
        ("ArrowLeft", "0.4", "Threshold: That finds only two"),
        ("ArrowLeft", "0.3", "✓ Right."),
    ]:
        handle.press(key)
        expect(dragged.get_by_role("textbox", name="Threshold")).to_have_value(threshold)
        answer(dragged, {"False alarms": "1"})
        says(dragged, said)

    reload()
    says(matrix, "✓ Right.")
    says(dragged, "✓ Right.")
    expect(page.get_by_text("the price of a clean one")).to_be_visible(**SLOW)
    assert is_hidden(page, "has to reach down")
