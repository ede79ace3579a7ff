"""Requirements and alarms as JUnit XML, which CI systems display."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from prcbook._utils.errors import InputError
from prcbook.api.internals import outcomes_of
from prcbook.api.requirements import Requirements
from prcbook.api.trends.results import Watch, verdicts_of
from prcbook.display.views.requirements import name_of

# XML 1.0 has no way to write these, not even as references.
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def junit_xml(title: str, requirements: Requirements, watch: Watch | None) -> bytes:
    """A test case for each requirement, slice and alarm. What was not judged is skipped."""
    cases = [
        (f"slices.{x.where[0]}" if x.where else "requirements", name_of(x), x.passed, x.measured)
        for x in outcomes_of(requirements)
    ]
    cases += [("alarms", *verdict) for verdict in (verdicts_of(watch) if watch else ())]
    if not cases:
        raise InputError(
            "An .xml report lists requirements and alarms, and there are none, so it would always "
            "pass. Add a requirement, or leave that output out."
        )
    results = [passed for _, _, passed, _ in cases]
    totals = {
        "name": _text(title),
        "tests": str(len(cases)),
        "failures": str(results.count(False)),
        "errors": "0",
        "time": "0",
    }
    root = Element("testsuites", totals)
    suite = SubElement(root, "testsuite", totals, skipped=str(results.count(None)))
    for group, name, passed, measured in cases:
        names = {"classname": _text(f"prcbook.{group}"), "name": _text(name)}
        case, said = SubElement(suite, "testcase", names, time="0"), _text(measured)
        if passed:
            SubElement(case, "system-out").text = said
        else:
            SubElement(case, "skipped" if passed is None else "failure", message=said).text = said
    indent(root)
    return bytes(tostring(root, "utf-8", xml_declaration=True)) + b"\n"


def _text(text: str) -> str:
    return _FORBIDDEN.sub(lambda found: ascii(found[0])[1:-1], text)
