import contextlib
import json
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import prcbook as pb
from tests.support import ROOT

SAMPLES = ROOT / "tests" / "samples"
binary = pb.read(pb.datasets.toy_binary())
three = pb.read(pb.datasets.toy_multiclass())


@pytest.mark.parametrize(
    "policy",
    [
        pb.Threshold(0.1 + 0.2),
        pb.Threshold(math.inf),
        pb.Threshold({"a": 0.2, "猫": None}),
        pb.Band(0.2, 0.7, include_lower=True),
        pb.MinScore({1: 0.7, 2: None}),
        pb.MinScore({"1": 0.7, "2": 0.1}),
        pb.Abstain(),
    ],
)
def test_round_trip(policy, tmp_path):
    policy.save(tmp_path / "policy.json")
    assert pb.load_policy(tmp_path / "policy.json") == policy


def test_a_chosen_policy_carries_its_target_and_matches_classes_by_name(tmp_path):
    with pytest.warns(pb.TargetWarning):
        three.choose_min_score(precision=0.95, per_class=True).policy.save(tmp_path / "policy.json")
    reordered = pb.read(pb.datasets.toy_multiclass(), labels=[3, 1, 2])
    point = reordered.at(pb.load_policy(tmp_path / "policy.json"))
    assert (point.met, point.coverage) == (True, 5 / 8)
    with pytest.raises(pb.InputError, match="classes"):
        binary.at(point.policy)


@pytest.mark.parametrize(
    ("name", "ev", "coverage"),
    [
        ("1-threshold", binary, 1),
        ("1-band", binary, 6 / 8),
        ("1-min_score", three, 5 / 8),
        ("2-min_score", three, 5 / 8),
    ],
)
def test_stored_formats_open_whole(name, ev, coverage, tmp_path):
    sample = SAMPLES / f"policy-{name}.json"
    point = ev.at(pb.load_policy(sample))
    assert (point.coverage, point.met) == (coverage, True)
    point.policy.save(tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_text()) == json.loads(sample.read_text())


@pytest.mark.parametrize(
    ("content", "fix"),
    [
        ('{"format": 3}', "Upgrade"),
        ('{"format": 1, "kind": "threshold"}', "no 'threshold'"),
        ('{"format": 1, "kind": "band", "lower": 2, "upper": 1, "include_lower": false}', "Swap"),
        ('{"format": 1, "kind": "threshold", "threshold": NaN}', "Give a number"),
        ('{"format": 1, "kind": "thresh', "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ("[]", "not a prcbook policy"),
    ],
    ids=lambda text: text[:30],
)
def test_a_damaged_or_newer_file_names_the_fix(content, fix, tmp_path):
    (tmp_path / "policy.json").write_text(content)
    with pytest.raises(pb.InputError, match=fix):
        pb.load_policy(tmp_path / "policy.json")


def loads_or_is_refused(source):
    with contextlib.suppress(pb.InputError):
        policy = pb.load_policy(source)
        assert isinstance(policy, pb.Policy)
        for ev in (binary, three):
            with contextlib.suppress(pb.InputError):
                assert ev.at(policy).met in (True, False, None)


samples = st.sampled_from(["threshold", "band", "min_score"]).map(
    lambda name: (SAMPLES / f"policy-1-{name}.json").read_bytes()
)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["label", "score", "precision", "min_count"]), inner)
    ),
    max_leaves=5,
)


@settings(max_examples=300)
@given(samples, st.integers(0, 400), st.integers(0, 5), st.binary(max_size=4))
def test_damaged_bytes(tmp_path, content, start, length, junk):
    (tmp_path / "policy.json").write_bytes(content[:start] + junk + content[start + length :])
    loads_or_is_refused(tmp_path / "policy.json")


@settings(max_examples=500)
@given(samples, st.data(), values)
def test_damaged_values(content, data, value):
    stored = json.loads(content)
    loads_or_is_refused({**stored, data.draw(st.sampled_from(list(stored))): value})
