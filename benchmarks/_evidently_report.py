"""Evidently's classification report as HTML. It runs in Evidently's own environment."""

import json
import os
import sys

os.environ["DO_NOT_TRACK"] = "1"

import evidently
import pandas as pd
from evidently.presets import ClassificationPreset

source, target = sys.argv[1:]
frame = pd.read_csv(source)
classes = [name for name in frame.columns if name != "truth"]
frame["pred"] = frame[classes].idxmax(axis=1)
task = evidently.MulticlassClassification(
    target="truth", prediction_labels="pred", prediction_probas=classes
)
dataset = evidently.Dataset.from_pandas(frame, evidently.DataDefinition(classification=[task]))
result = evidently.Report([ClassificationPreset()]).run(dataset)
result.save_html(target)
figures = {one["metric_name"].partition("(")[0]: one["value"] for one in result.dict()["metrics"]}
print(
    json.dumps(
        {"version": evidently.__version__, **{x: figures[x] for x in ("Accuracy", "RocAuc")}}
    )
)
