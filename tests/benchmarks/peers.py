"""Times ANN Studio beside the fastest other libraries, and prints the ratios against the goals. Use an idle machine.

    pip install ".[bench]"
    python tests/benchmarks/peers.py [NAME ...]

Every side gets the same network, rows and epochs, one start and no held-out rows. After one warm-up, it is timed on one
thread and on two, and its best time counts. The peer is the fastest of the libraries and settings that are listed for
the work. Names pick some of the workloads. It exits with 1 if a goal is missed, or if our error is the worse one.
"""

import os
import sys
import time
from dataclasses import dataclass

# Read once, when BLAS loads. They would hold it to an older processor's code.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)

import torch
from peers_work import WORKLOADS, Side, Work
from threadpoolctl import threadpool_limits

AS_GOOD = 1.1
"""Our error may be this many times the peer's, since no two runs of a random method end alike."""
FEWEST_RUNS, MOST_RUNS = 2, 5
ENOUGH_SECONDS = 0.7


@dataclass(frozen=True)
class Timing:
    name: str
    seconds: float
    threads: int
    error: float


def timed(side: Side) -> Timing:
    (side.warm_up or side.run)()
    timings = []
    for threads in (1, 2) if side.threaded else (1,):
        # The last library's threads spin for a moment before they sleep.
        time.sleep(0.15)
        torch.set_num_threads(threads)
        times = []
        with threadpool_limits(threads):
            while len(times) < FEWEST_RUNS or (len(times) < MOST_RUNS and sum(times) < ENOUGH_SECONDS):
                began = time.perf_counter()
                outcome = side.run()
                times.append(time.perf_counter() - began)
        timings.append(Timing(side.name, min(times), threads, side.error(outcome)))
    return min(timings, key=lambda timing: timing.seconds)


def compared(name: str, goal: float, work: Work) -> bool:
    print(f"{name}: {work.title}", flush=True)
    ours, *peers = map(timed, [work.ours, *work.peers])
    for side in (ours, *peers):
        print(f"  {side.name:<44}{side.seconds:8.4f} s on {side.threads}   {work.measure} {side.error:.4g}")
    if work.products:
        bare = timed(work.products).seconds
        print(f"  {work.products.name:<44}{bare:8.4f} s        we take {ours.seconds / bare:.2f} times that")
    peer = min(peers, key=lambda timing: timing.seconds)
    ratio, as_good = peer.seconds / ours.seconds, ours.error <= AS_GOOD * peer.error
    verdict = ("met" if ratio >= goal else "MISSED") + ("" if as_good else ", but with a WORSE error")
    print(f"  {ratio:.1f}x, goal {goal}x: {verdict}", flush=True)
    return ratio >= goal and as_good


def main(names: list[str]) -> int:
    if unknown := [name for name in names if name not in WORKLOADS]:
        print(f"No workload {', '.join(unknown)}. There are: {', '.join(WORKLOADS)}.", file=sys.stderr)
        return 2
    met = [compared(name, goal, work()) for name, (goal, work) in WORKLOADS.items() if name in (names or WORKLOADS)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
