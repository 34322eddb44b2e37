import time
import timeit

import pytest
from threadpoolctl import threadpool_limits

import walsbench
from benchmarks.peers import KnnImputer
from support import ROOT
from walsbench import Context, load_system, load_task


def test_knn_takes_half_the_time_of_scikit_learn(benchmark, real_task):
    def seconds(system):
        return min(timeit.repeat(lambda: system.predict(real_task.blind(), Context()), number=1))

    with threadpool_limits(1):
        peer, ours = seconds(KnnImputer()), benchmark.pedantic(seconds, [load_system("knn")])
    print(f"\nknn: {ours:.2f} s; KNNImputer: {peer:.2f} s")
    assert ours / peer <= 0.5


def test_knn_grows_in_proportion():
    """From one region to ten. Comparing all pairs of languages would take 100 times as long."""

    def seconds(languages):
        task = load_task(f"demo:{languages}:11").blind()
        return timeit.timeit(
            lambda: load_system("knn").predict(task, Context()), timer=time.process_time, number=1
        )

    small, large = seconds(3400), seconds(34000)
    print(f"\nknn: {small:.1f} s for 3,400 languages; {large:.1f} s for 34,000")
    assert large / small <= 12


@pytest.mark.parametrize("task", ["grambank", "uriel-gaps"])
def test_the_manual_has_the_scores_on_the_other_tasks(data, task):
    systems = ("frequency", "knn", "stacked")
    scores = walsbench.score(walsbench.run(systems, task)).set_index("name")
    figures = (f"{scores.macro[x]:.3f} / {scores.micro[x]:.3f}" for x in systems)
    row = f"| `{task}` | {' | '.join(figures).replace('0.', '.')} |"
    assert any(row in page.read_text("utf-8") for page in ROOT.glob("docs/*.md"))
