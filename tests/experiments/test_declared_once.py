"""What is added to one table works everywhere."""

from dataclasses import replace

import numpy as np
import pytest
from support import result_on

from tenor.cli.parser import parser
from tenor.core import evaluate, load_model, open_data, save_model, train
from tenor.core.experiments.comparison import standings
from tenor.core.experiments.design import Design
from tenor.core.experiments.expected import expected
from tenor.core.experiments.run import Run
from tenor.core.features.sets import FEATURE_SETS, sets_in
from tenor.core.learning.classifiers.machines import Linear
from tenor.core.learning.classifiers.table import CLASSIFIERS, Classifier
from tenor.core.learning.recipe import OPTIONS, Recipe
from tenor.core.reports.findings import Findings
from tenor.core.reports.report import report_html


def centroids(sample, cs, settings):
    means = np.array([sample.values[sample.y == k].mean(axis=0) for k in range(len(sample.counts))])
    return [Linear(means.T, -np.square(means).sum(axis=1) / 2)]


def test_a_new_classifier_and_a_new_fitted_set_run_report_and_save(monkeypatch, tmp_path):
    added = Classifier("Centroid", f"{__name__}:centroids", "the nearest class mean")
    monkeypatch.setitem(CLASSIFIERS, "centroid", added)
    monkeypatch.setitem(FEATURE_SETS, "terms", replace(FEATURE_SETS["words"], name="terms"))
    choices = {"features": "terms", "classifier": "centroid", "target": "valence"}
    assert expected(Run(open_data("demo"), Design(choices=choices))) > 0
    model, outcome = train("demo", **choices)
    assert outcome.results[0].uar > 0.5
    assert "by the nearest class mean" in report_html(Findings(outcome, outcome.headline()))
    save_model(model, tmp_path / "m.tenormodel")
    assert load_model(tmp_path / "m.tenormodel").cell.title() == "Words, Centroid"


@pytest.mark.parametrize("name", OPTIONS)
def test_every_option_of_a_recipe_is_one_of_the_command(name):
    value = getattr(Recipe(), name)
    given = [] if isinstance(value, bool) or name == "pick" else ["1"]
    assert name in vars(
        parser("evaluate").parse_args(["evaluate", "demo", f"--{name.replace('_', '-')}", *given])
    )


def test_no_method_leads_where_none_beats_chance():
    labels, speakers = np.arange(80) % 2, np.arange(80) // 8
    # What marks a class for half of the speakers marks the other class for the rest.
    x = (labels ^ speakers % 2)[:, None] + np.zeros((80, 2))
    results = {
        k: result_on({"mrcg": k * x}, {"label": labels, "speaker": speakers}) for k in (1, 2)
    }
    assert max(each.uar for each in results.values()) < 0.5
    assert {each.verdict for each in standings(results, "uar").values()} == {"chance"}


def test_each_of_many_speakers_can_be_held_out_in_turn():
    x = np.random.default_rng(0).normal(size=(60, 2))
    columns = {"label": np.arange(60) % 2, "speaker": np.arange(60) // 4}
    folds = [
        result_on({"mrcg": x}, columns, split=s).setup.folds for s in ("speakers", "speakers:each")
    ]
    assert folds == [10, 15]
    assert evaluate("demo", features="words", split="speakers:each").results[0].finished


def test_a_tables_name_never_swallows_the_next_table():
    names = ["table:a.txt", "mrcg", "table:b+c.csv", "table:d.csv"]
    assert [spec.name for spec in sets_in("+".join(names))] == names
