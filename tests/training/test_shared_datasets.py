import gc
import weakref

import numpy as np
import pytest

import annstudio as ann
from annstudio.data.convert import as_table
from annstudio.training.experiment import Experiment
from annstudio.training.shared_datasets import SharedDatasets

STEPS = np.arange(60.0)
TABLE = as_table({"a": np.sin(STEPS), "b": np.cos(STEPS), "y": np.sin(STEPS / 3)})


def dataset(shared, key="bp", settings=None, **setup):
    return Experiment(ann.network(key, **settings or {}), TABLE, ann.Setup(**setup), shared=shared).dataset


def test_runs_that_differ_only_in_the_network_share_their_rows():
    shared = SharedDatasets()
    first = dataset(shared, settings={"hidden": 2}, test_rows=STEPS > 50)
    dataset(shared, seed=1)
    assert dataset(shared, settings={"hidden": 5}, test_rows=STEPS > 50) is first


@pytest.mark.parametrize(
    "change", [{"seed": 1}, {"scaling": "none"}, {"inputs": ("a",)}, {"test_rows": STEPS > 50}, {"key": "som"}]
)
def test_other_choices_get_their_own(change):
    shared = SharedDatasets()
    assert dataset(shared) is not dataset(shared, **change)
    assert "key" in change or ann.Setup() != ann.Setup(**change) == ann.Setup(**change)


def test_a_series_is_cut_anew_for_another_horizon():
    shared = SharedDatasets()
    assert [dataset(shared, "narx", {"horizon": steps}).context["horizon"] for steps in (2, 3)] == [2, 3]


def test_what_no_run_holds_is_let_go():
    shared = SharedDatasets()
    first = weakref.ref(dataset(shared))
    assert first()
    dataset(shared, seed=1)
    gc.collect()
    assert first() is None


def test_the_runs_of_a_reopened_project_share_their_rows(tmp_path):
    results = [ann.train("linear", TABLE, seed=seed) for seed in (0, 0, 1)]
    runs = [ann.Entry(n, one.requested, TABLE, result=one, model=one.model) for n, one in enumerate(results)]
    ann.save_project(ann.Project(TABLE, results[0].requested, runs=runs), tmp_path / "p.annproj")
    first, second, third = (run.result.dataset.parts["train"] for run in ann.load_project(tmp_path / "p.annproj").runs)
    assert first is second is not third
