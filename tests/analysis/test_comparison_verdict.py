from annstudio.analysis.arena import arena_for
from annstudio.analysis.comparison import Design
from annstudio.analysis.comparison_verdict import Record, judge
from annstudio.data.setup import Setup
from annstudio.examples.tables import IRIS
from annstudio.networks import network


def test_doubt_names_the_baseline_that_is_not_clearly_beaten():
    def record(label, errors):
        return Record(label, {(fold, 0): error for fold, error in enumerate(errors)})

    steady, erratic = record("steady", [2, 2.01, 2, 2.01, 2]), record("erratic", [0.5, 9, 0.6, 8, 0.7])
    arena = arena_for(network("linear"), [], IRIS(), Setup(), Design())
    baselines = {"steady": steady, "erratic": erratic, "linear": steady}
    assert "ahead of erratic" in str(judge(arena, [record("ours", [1] * 5)], baselines, stopped=False))
