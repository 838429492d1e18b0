"""The pool of processes, and Dask on a cluster that these tests start on loopback."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np
import pytest

import annstudio as ann
from annstudio.analysis import cluster as dask_backend
from annstudio.analysis.comparison import compare
from annstudio.analysis.workers import Failure, Workers, shutdown
from annstudio.core.progress import Cancelled, watched_by
from annstudio.examples.tables import MOONS


def drained(workers):
    return dict(workers.next(60) for _ in range(workers.pending))


@contextmanager
def local_cluster(count):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=count,
        threads_per_worker=1,
        host="127.0.0.1",
        scheduler_port=0,
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "allowed_failures": 1},
        silence_logs=50,
    ) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def scheduler():
    with local_cluster(2) as cluster:
        yield cluster.scheduler_address


@pytest.fixture(params=["processes", "dask"])
def address(request):
    return request.getfixturevalue("scheduler") if request.param == "dask" else None


def test_a_shared_value_reaches_each_worker_once(address):
    def visit(seen, more):
        seen.append(more)
        return len(seen)

    with Workers(address, 1) as workers:
        handle = workers.share([])
        for tag in range(6):
            workers.submit(tag, visit, handle, tag)
        assert workers.pending == 6
        assert max(drained(workers).values()) >= 3
        assert workers.pending == 0 and workers.next() is None


def test_failed_and_killed_jobs_cost_the_others_nothing(address):
    def slow(values, factor):
        time.sleep(0.1)
        return factor * values.sum()

    with Workers(address, 2) as workers:
        handle = workers.share(np.arange(5))
        workers.submit(0, slow, handle, 0)
        workers.submit("killed", os._exit, 1)
        workers.submit("refused", ann.network, "no such kind")
        workers.submit("broken", divmod, 1, 0)
        for factor in (1, 2, 3):
            workers.submit(factor, slow, handle, factor)
        results = drained(workers)
    assert [results[factor] for factor in range(4)] == [0, 10, 20, 30]
    assert all(isinstance(results[tag], Failure) for tag in ("killed", "refused", "broken"))
    assert "was ended" in str(results["killed"]) and "ZeroDivisionError" in str(results["broken"])
    assert "There is no network" in str(results["refused"])


def test_a_job_that_loses_its_dask_worker_is_run_again(scheduler, tmp_path):
    def dies_once(values, mark):
        if not mark.exists():
            mark.touch()
            os._exit(1)
        return values.sum()

    with Workers(scheduler) as workers:
        workers.submit("sum", dies_once, workers.share(np.arange(5)), tmp_path / "died")
        assert drained(workers) == {"sum": 10} and (tmp_path / "died").exists()


def test_jobs_use_one_blas_thread(address):
    def threads():
        import scipy.linalg  # noqa: F401
        from threadpoolctl import threadpool_info

        return {pool["num_threads"] for pool in threadpool_info()}

    with Workers(address) as workers:
        workers.submit("threads", threads)
        assert drained(workers) == {"threads": {1}}


def test_one_core_many_and_dask_give_the_same_numbers(scheduler):
    network = ann.network("bp", trainer="lm", epochs=15)
    one, *others = (
        compare(network, MOONS(), sweep={"hidden": [2, 5]}, folds=3, seeds=2, **where)
        for where in ({"workers": 1}, {"workers": 2}, {"scheduler": scheduler})
    )
    assert [own.errors.size for own in one.contenders] == [6, 6, 3, 3]
    for other in others:
        assert str(other.verdict) == str(one.verdict)
        for ours, theirs in zip(one.contenders, other.contenders, strict=True):
            assert np.array_equal(ours.errors, theirs.errors) and np.array_equal(ours.curve, theirs.curve)


def test_leaving_drops_unfinished_jobs(address, tmp_path):
    def endless(mark):
        from annstudio.core.progress import checkpoint

        mark.touch()
        while True:
            checkpoint()
            time.sleep(0.01)

    def cancel_once_begun(*_):
        if len(list(tmp_path.iterdir())) == 2:
            raise Cancelled

    with pytest.raises(Cancelled), Workers(address, 2) as workers:
        for tag in "abc":
            workers.submit(tag, endless, tmp_path / tag)
        assert workers.next(0.05) is None
        with watched_by(cancel_once_begun):
            workers.next(60)
    with Workers(address, 2) as workers:
        workers.submit("after", abs, -1)
        assert drained(workers) == {"after": 1}


def test_the_pool_is_reused_until_it_is_shut_down():
    def process():
        with Workers(count=1) as workers:
            workers.submit("pid", os.getpid)
            return drained(workers)["pid"]

    first = process()
    assert process() == first != os.getpid()
    shutdown()
    assert process() != first


def test_a_script_needs_no_main_guard(tmp_path):
    (script := tmp_path / "plain.py").write_text(
        "from annstudio.analysis.workers import Workers\n"
        "print('begun')\n"
        "def double(n): return 2 * n\n"
        "with Workers() as workers:\n"
        "    workers.submit('twice', double, 21)\n"
        "    print(workers.next())\n"
    )
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    ended = subprocess.run([sys.executable, script], capture_output=True, text=True, env=environment, timeout=60)
    assert (ended.stdout.splitlines(), ended.stderr) == (["begun", "('twice', 42)"], "")


def test_a_search_runs_on_dask_and_its_winner_can_be_repeated_here(scheduler):
    a, b = np.random.default_rng(0).uniform(-2, 2, (2, 200))
    table = {"a": a, "b": b, "y": np.sin(2 * a) * b}
    found = ann.search(table, seconds=5, scheduler=scheduler)
    assert found.board.rows > 3 and found.best.beats_baseline
    again = ann.train(found.best.requested, table).model
    np.testing.assert_allclose(again.predict(table)["y"], found.best.model.predict(table)["y"], atol=1e-6)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with socket.create_server(("127.0.0.1", 0)) as own, pytest.raises(ann.AnnError, match=r"annstudio\[cluster\]"):
        Workers(f"tcp://127.0.0.1:{own.getsockname()[1]}")


def test_an_unreachable_scheduler_is_named(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(dask_backend, "CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf, pytest.raises(ann.AnnError, match="No Dask scheduler answers"):
        deaf.bind(("127.0.0.1", 0))
        Workers(f"tcp://127.0.0.1:{deaf.getsockname()[1]}")


def test_a_scheduler_without_workers_fails_its_jobs_and_refuses_more(monkeypatch):
    monkeypatch.setattr(dask_backend, "DESERTED_SECONDS", 0)
    with local_cluster(1) as cluster:
        with Workers(cluster.scheduler_address) as workers:
            cluster.scale(0)
            while cluster.scheduler.workers:
                time.sleep(0.05)
            workers.submit("orphan", abs, -1)
            assert "was lost" in str(drained(workers)["orphan"])
        with pytest.raises(ann.AnnError, match="has no workers"):
            Workers(cluster.scheduler_address)
