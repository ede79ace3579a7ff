"""How to put a policy to work: as a file, as a scikit-learn classifier and as SQL."""

from contextlib import suppress

from prcbook._utils.errors import InputError
from prcbook.core.policy.decisions import Decisions
from prcbook.core.policy.matching import model_classes
from prcbook.core.policy.policies import Abstain, Policy
from prcbook.core.policy.policy_files import policy_to_dict

_MOST_CLASSES = 10
_LONGEST_SQL = 900


def steps(decisions: Decisions) -> list[tuple[str, str]]:
    """Each step in words, with its code."""
    policy, predictions = decisions.policy, decisions.predictions
    assert isinstance(policy, Policy)
    if isinstance(policy, Abstain):
        return [("This policy answers nothing, so there is nothing to serve. Ease the target.", "")]
    made = "point.policy"
    if policy.labels is None and len(predictions.labels) <= _MOST_CLASSES:
        # A typed policy knows neither the classes nor the columns that gave these figures.
        policy = policy.made_for(predictions)
        made = f"pb.load_policy({policy_to_dict(policy)!r})"
    found = [
        (
            "Save the policy, which keeps its cuts unrounded and what its scores mean. On the "
            "command line, add --save-policy policy.json.",
            f'policy = {made}\npolicy.save("policy.json")',
        ),
        (
            "Label a file or a Parquet folder of new scores:",
            "prcbook apply policy.json new.csv -o labelled.csv --review-queue review.csv",
        ),
    ]
    if hasattr(predictions, "tree"):
        found.append(("These cuts are for the parent classes, so give each parent's score.", ""))
    else:
        found.append(
            (
                "In Python, wrap the fitted model. None stands for unable to classify.",
                "policy.wrap(model).predict(X)",
            )
        )
    return [*found, _in_sql(policy)]


def _in_sql(policy: Policy) -> tuple[str, str]:
    with suppress(InputError):  # Scores that are lists, for one, need their columns named first.
        sql = policy.to_sql() if 0 < len(model_classes(policy)) <= _MOST_CLASSES else None
        if isinstance(sql, str) and len(sql) <= _LONGEST_SQL:
            return (
                "In DuckDB or SQLite, select this. NULL stands for unable to classify. "
                "The --sql flag of prcbook apply writes it for other column names, or for Spark.",
                sql,
            )
    return "For a database, print the policy as SQL:", "prcbook apply policy.json --sql"
