"""`pb.report`: what each format says, and what a failure leaves behind."""

import contextlib
import json
import os
import subprocess

import pytest
from bs4 import BeautifulSoup
from mistune import html as markdown_to_html

import prcbook as pb
from tests import subjects
from tests.support import HOSTILE_NAMES, ROOT

toy = pb.read(pb.datasets.toy_binary())


def pdf_pages(path):
    text = subprocess.check_output(["pdftotext", "-layout", path, "-"], encoding="utf-8")
    return [" ".join(page.split()) for page in text.split("\f")[:-1]]


def rerun(path):
    """Run a report's code, and give each cell's stored and fresh text."""
    names, pairs = {}, []
    for cell in json.loads(path.read_text())["cells"]:
        if cell["cell_type"] == "code" and not cell["outputs"]:
            with contextlib.chdir(path.parent):
                exec(cell["source"], names)
        elif cell["cell_type"] == "code" and "explore" not in cell["source"]:
            stored = cell["outputs"][0]["data"]["text/plain"]
            pairs.append((stored, repr(eval(cell["source"], names))))
    return names, pairs


@pytest.mark.filterwarnings("ignore::prcbook.TargetWarning")
@pytest.mark.parametrize("name", subjects.SUBJECTS)
def test_every_shape_of_input_reports_and_its_notebook_gives_the_same_again(name, tmp_path):
    subject = subjects.SUBJECTS[name]()
    pb.report(subject, [tmp_path / f"r.{kind}" for kind in ("ipynb", "json", "md", "pdf")])
    assert json.loads((tmp_path / "r.json").read_text())["n"] == subject.n
    assert (tmp_path / "r.pdf").read_bytes().startswith(b"%PDF")
    if name != "engine":
        names, _ = rerun(tmp_path / "r.ipynb")
        again = names.get("point", names["ev"]).to_dict()
        for key in ("metrics", "confusion", "unclassified", "met"):
            assert again[key] == subject.to_dict()[key]


def test_a_notebook_from_a_file_reproduces_every_output(tmp_path):
    for seed in (0, 1, 2):
        pb.datasets.payments(4000, seed=seed).to_csv(tmp_path / f"{seed}.csv", index=False)
    earlier, ev, baseline = (pb.read(tmp_path / f"{seed}.csv") for seed in (0, 1, 2))
    pb.report(
        ev,
        tmp_path / "r.ipynb",
        chosen=earlier.choose_threshold(recall=0.7),
        baseline=baseline,
        by="channel",
        require="recall>=0.5",
        class_shares={"fraud": 0.1},
        embed_rows=True,
    )
    _, pairs = rerun(tmp_path / "r.ipynb")
    assert len(pairs) > 10
    for stored, fresh in pairs:
        assert stored == fresh
    assert any("Guaranteed at 90%, on this data" in stored for stored, _ in pairs)


def test_provenance_names_the_policy_that_judged_the_baseline(tmp_path):
    ev, baseline = (pb.read(pb.datasets.payments(2000, seed=seed)) for seed in (0, 1))
    pb.report(ev.at(pb.Threshold(0.3)), tmp_path / "r.html", baseline=baseline)
    page = BeautifulSoup((tmp_path / "r.html").read_text(), "html.parser")
    rows = [cell.parent.text for cell in page.select("main tbody th") if cell.text == "Policy"]
    assert len(rows) == 2
    assert all("Threshold(0.3" in row for row in rows)


def test_the_first_page_answers_and_the_last_gives_the_source(shared_data, poppler, tmp_path):
    ev = pb.read(shared_data / "yardstick_hpc_cv.csv")
    pb.report(ev, tmp_path / "r.pdf", require=["accuracy>=0.7", "recall[M]>=0.5"])
    first, *others = pdf_pages(tmp_path / "r.pdf")
    for expected in (
        "right on 70.9% (2,457/3,467) of the items, against 51.0%",
        "passed accuracy>=0.7",
        "failed recall[M]>=0.5 19.2% (79/412)",
        "Where it fails",
        "What to watch",
    ):
        assert expected in first
    digest = subprocess.check_output(["sha256sum", shared_data / "yardstick_hpc_cv.csv"], text=True)
    for expected in ("Glossary", "yardstick_hpc_cv.csv", digest[:64], pb.__version__):
        assert expected in " ".join(others)
    images = subprocess.check_output(["pdfimages", "-list", tmp_path / "r.pdf"], text=True)
    assert len(images.splitlines()) == 2, "only the heading: every figure is a vector"


def test_html_is_small_and_offline_whatever_the_row_count(browser, tmp_path):
    pb.report(subjects.many_classes(24, 200_000), tmp_path / "r.html")
    assert (tmp_path / "r.html").stat().st_size < 1_000_000
    for scripts in (True, False):
        page, requested = browser.new_context(java_script_enabled=scripts).new_page(), []
        page.on("request", lambda request, requested=requested: requested.append(request.url))
        page.goto((tmp_path / "r.html").as_uri())
        assert page.locator("table.prcbook-matrix tbody tr").count() == 24
        assert [url for url in requested if not url.startswith(("data:", "blob:"))] == [page.url]


def test_users_text_stays_text_in_every_format(poppler, tmp_path):
    ev, title = subjects.hostile(), " ".join(HOSTILE_NAMES[:6])
    outputs = [tmp_path / f"r.{kind}" for kind in ("html", "pdf", "md", "ipynb")]
    require = [f"recall[{name}]>=0" for name in HOSTILE_NAMES]
    pb.report(ev, outputs, title=title, by=HOSTILE_NAMES[1], require=require, embed_rows=True)
    html = BeautifulSoup(outputs[0].read_text(), "html.parser")
    markdown = BeautifulSoup(markdown_to_html(outputs[2].read_text()), "html.parser")
    assert html.h1.text == markdown.h2.text == title
    assert not html.select("main b")
    assert not markdown.select("b, script, em, a")
    assert not any("pwned" in tag.text and "</script" in tag.text for tag in html.select("script"))
    for text in (html.main.text, markdown.text, " ".join(pdf_pages(outputs[1]))):
        assert all(name in text for name in HOSTILE_NAMES if "\n" not in name)
    assert rerun(outputs[3])[0]["ev"].labels == HOSTILE_NAMES


def test_rows_stay_out_unless_asked_for(tmp_path):
    frame = pb.datasets.toy_binary().assign(customer="secret-name")
    for embed in (False, True):
        pb.report(pb.read(frame), [tmp_path / "r.html", tmp_path / "r.ipynb"], embed_rows=embed)
        assert ("secret-name" in (tmp_path / "r.html").read_text()) is embed
        assert ("customer" in rerun(tmp_path / "r.ipynb")[0]["ev"].rows()) is embed


def test_custom_metrics_trees_and_comparisons_have_their_sections(tmp_path):
    ev, roi = subjects.many_classes(4, 200), pb.Metric("roi", lambda c: c.tp - c.fp)
    tree = {"left": ev.labels[:2], "right": ev.labels[2:]}
    outputs = [tmp_path / "r.json", tmp_path / "r.html"]
    pb.report(ev, outputs, metrics=roi, hierarchy=tree, require="roi_macro>0")
    stored = json.loads(outputs[0].read_text())
    assert stored["metrics"]["roi[class 0]"] == ev.metric(roi, label="class 0")
    assert stored["hierarchy"] == ev.rollup(tree).hierarchy().to_dict()
    assert ">roi<" in outputs[1].read_text()
    both = pb.compare(
        {name: pb.read(pb.datasets.payments(3000, model=name)) for name in ("old", "new")}
    )
    pb.report(both, [tmp_path / "r.json", tmp_path / "r.ipynb"])
    assert json.loads(outputs[0].read_text())["comparison"] == both.to_dict()
    assert rerun(tmp_path / "r.ipynb")[0]["comparison"].summary == both.summary


def test_the_same_input_gives_the_same_bytes(tmp_path):
    for kind in ("html", "pdf", "ipynb", "json"):
        for name in "ab":
            pb.report(pb.read(pb.datasets.toy_binary()), tmp_path / f"{name}.{kind}")
        assert (tmp_path / f"a.{kind}").read_bytes() == (tmp_path / f"b.{kind}").read_bytes()


def holds_all_of(stored, fresh):
    if isinstance(stored, dict):
        return all(key in fresh and holds_all_of(stored[key], fresh[key]) for key in stored)
    if isinstance(stored, list) and stored and isinstance(stored[0], dict):
        return all(map(holds_all_of, stored, fresh))
    return stored is None or fresh is not None


def test_json_keeps_every_key_of_format_1(tmp_path):
    stored = json.loads((ROOT / "tests/samples/report-1.json").read_text())
    ev = pb.read(pb.datasets.toy_binary().assign(half=list("abababab")))
    point = ev.at(pb.load_policy(stored["policy"]))
    pb.report(point, tmp_path / "r.json", by="half", require="recall>=0.9", baseline=ev)
    fresh = json.loads((tmp_path / "r.json").read_text())
    assert holds_all_of(stored, fresh)
    assert {key: fresh["metrics"][key] for key in stored["metrics"]} == pytest.approx(
        stored["metrics"]
    )


@pytest.mark.parametrize("trouble", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failure_leaves_earlier_outputs_whole(trouble, tmp_path, monkeypatch):
    (tmp_path / "r.json").write_text("earlier")
    outcomes = iter([None, trouble])

    def fsync(_):
        if error := next(outcomes):
            raise error

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises((pb.InputError, KeyboardInterrupt)):
        pb.report(toy, [tmp_path / "r.json", tmp_path / "r.md"])
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"r.json": "earlier"}


def test_the_input_is_never_an_output(tmp_path):
    pb.datasets.toy_binary().to_json(tmp_path / "p.json", orient="records")
    with pytest.raises(pb.InputError, match="also an input"):
        pb.report(pb.read(tmp_path / "p.json"), tmp_path / "p.json")


@pytest.mark.parametrize(
    ("subject", "name", "options", "fix"),
    [
        (toy, "r.docx", {}, "End the name"),
        (toy, "absent/r.html", {}, "Create it"),
        (None, "r.json", {}, "pb.read"),
        (toy, "r.json", {"by": "region"}, "region"),
        (toy, "r.json", {"require": "recall"}, "comparison"),
        (toy, "r.html", {"color": "loud"}, "hex code"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_errors_name_the_fix_and_write_nothing(subject, name, options, fix, tmp_path):
    with pytest.raises(pb.InputError, match=fix):
        pb.report(subject, tmp_path / name, **options)
    assert not list(tmp_path.iterdir())
