"""Policies of every kind, each with a table of scores at and around its cuts."""

import itertools
import math

import numpy as np
import pandas as pd
import pyarrow as pa

import prcbook as pb

AWKWARD = ["it's", 'a "b" `c`', "back\\slash $x -- é;"]
CUTS = [0.1, 0.2, 0.3, 0.5, 0.7, 0.8, 0.9]


def around(values, dtype):
    """Each value in both float types, with its neighbours and the points where rounding turns."""
    narrow = np.array(values, np.float32)
    near = np.r_[narrow, np.nextafter(narrow, 2), np.nextafter(narrow, -2)].astype(float)
    wide = np.r_[values, near, (near + np.tile(narrow, 3)) / 2, 1 - np.array(values)]
    return np.unique(np.r_[wide, np.nextafter(wide, 2), np.nextafter(wide, -2)].astype(dtype))


def chosen(policy, frame, **options):
    return policy.made_for(pb.read(frame, **options)._predictions)


def cases(dtype):
    """By name: a policy, a table whose scores have this type, and any options of to_sql."""
    lone = pd.DataFrame({"p": np.r_[around(CUTS, dtype), np.array([0, 1], dtype)]})
    margins = pd.DataFrame({"p": around([-2.3, -0.7, -0.2, 0, 0.2, 0.7, 3], dtype)})
    levels = np.array([0.1, 0.3, 0.5, 0.7, np.nextafter(0.7, 0), np.float32(0.7), 0.9], dtype)
    names = [f"score_{name}" for name in AWKWARD]
    matrix = pd.DataFrame(np.array(list(itertools.product(levels, repeat=3))), columns=names)
    pair = matrix[names[:2]].drop_duplicates()
    by_class = dict(zip(AWKWARD, names, strict=True))
    minimums = dict(zip(AWKWARD, [0.7, None, 0.3], strict=True))
    binary = [pb.Threshold(0.7), pb.Band(0.2, 0.7), pb.Band(0.3, 0.9, include_lower=True)]
    found = {}

    def sample(table, classes, kind):
        return table.astype(kind).assign(truth=np.resize(classes, len(table)))

    def with_pred(table, classes):
        return pd.concat([table.assign(pred=label) for label in classes], ignore_index=True)

    extremes = [pb.Threshold(math.inf), pb.Threshold(-math.inf), pb.Band(-math.inf, 0.7)]
    for rule in [*binary, *extremes, pb.Band(0.7, 0.7, True), pb.MinScore(0.7), pb.Abstain()]:
        found[f"typed {rule}"] = rule, lone, {"score": "p"}
    found["typed margins"] = pb.Band(-0.7, 0.2), margins, {"score": "p"}
    found["typed classes"] = pb.MinScore(minimums), matrix, {"score": by_class}
    found["typed logits"] = pb.MinScore(2.5), matrix * 5 + 1, {"score": names}
    found["typed pair"] = pb.MinScore(0.3, labels=AWKWARD[:2]), pair, {"score": names[:2]}
    for kind in ("float64", "float32"):
        for rule in [*binary, pb.MinScore(0.7), pb.MinScore(0.5)]:
            seen = sample(lone, [False, True], kind)
            found[f"{kind} {rule}"] = chosen(rule, seen, score="p"), lone, {}
            table = lone.set_axis(["score_ok"], axis=1)
            seen = sample(table, ["ok", "fraud"], kind)
            found[f"{kind} other class {rule}"] = chosen(rule, seen, pos_label="fraud"), table, {}
            seen = sample(pair, AWKWARD[:2], kind)
            options = {"pos_label": AWKWARD[0], "score": names[:2]}
            found[f"{kind} pair {rule}"] = chosen(rule, seen, **options), pair, {}
            top = lone[lone.p >= 0.5].set_axis(["confidence"], axis=1)
            seen = with_pred(sample(top, ["no", "yes"], kind), ["no", "yes"])
            policy = chosen(rule, seen, top_score="confidence")
            found[f"{kind} top of two {rule}"] = policy, with_pred(top, ["no", "yes"]), {}
            whole = pb.read(sample(matrix, AWKWARD, kind), score=names)
            policy = rule.made_for(whole.one_vs_rest(AWKWARD[2])._predictions)
            found[f"{kind} against the rest {rule}"] = policy, matrix, {}
        table = margins.set_axis(["score_ok"], axis=1)
        seen = sample(table, ["ok", "fraud"], kind)
        policy = chosen(pb.Band(-0.7, 0.2, True), seen, score="score_ok", pos_label="fraud")
        found[f"{kind} other class's margin"] = policy, table, {}
        seen = sample(matrix, AWKWARD, kind)
        for order in (AWKWARD, AWKWARD[::-1]):
            policy = chosen(pb.MinScore(minimums), seen, score=names, labels=order)
            found[f"{kind} ties to {order[0]}"] = policy, matrix, {}
        policy = chosen(pb.MinScore(0.7), with_pred(seen, AWKWARD), score=names, pred="pred")
        found[f"{kind} own classes"] = policy, with_pred(matrix, AWKWARD), {}
        seen = with_pred(sample(lone, [1, 2, 3], kind), [1, 2, 3])
        policy = chosen(pb.MinScore({1: 0.7, 2: 0.2, 3: None}), seen, top_score="p")
        found[f"{kind} top score"] = policy, with_pred(lone, [1, 2, 3]), {}
        ev = pb.evaluate(matrix.to_numpy() > 0.4, matrix.astype(kind).to_numpy(), labels=AWKWARD)
        for rule in (pb.Threshold(minimums), pb.Band(0.3, minimums, include_lower=True)):
            found[f"{kind} labels {rule}"] = rule.made_for(ev._predictions), matrix, {}
    return found


def assert_all_decide_as_apply(cases, run, dialect):
    """The cases share a table. `run` takes it and some expressions, and gives their rows."""
    frame = cases[0][1]
    # Rows follow in which every score, or only the last, is NULL, NaN or infinite.
    table = pa.Table.from_pandas(frame, preserve_index=False)
    scores = [name for name in frame if name != "pred"]
    first = table.slice(len(table) // 2, 1).to_pylist()[0]
    broken = [first | dict.fromkeys(scores, x) for x in (None, math.nan, math.inf, -math.inf)]
    broken += [first | {scores[-1]: x} for x in (None, math.nan)]
    table = pa.concat_tables([table, pa.Table.from_pylist(broken, table.schema)])
    expressions, expected = [], []
    for policy, _, options in cases:
        found = policy.to_sql(**options, dialect=dialect)
        answers = policy.apply(frame).reshape(len(frame), -1).T.tolist()
        expressions += found.values() if isinstance(found, dict) else [found]
        for at, column in enumerate(answers, 1):
            # Of many labels, only the last depends on the last score.
            last = None if at == len(answers) else column[len(frame) // 2]
            expected.append([*column, None, None, None, None, last, last])
    columns = zip(*run(table, expressions), strict=True)
    for expression, ours, theirs in zip(expressions, columns, expected, strict=True):
        assert list(ours) == theirs, expression
