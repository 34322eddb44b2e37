import timeit

from threadpoolctl import threadpool_limits

from benchmarks.peers import KnnImputer
from walsbench import Context, load_system


def test_knn_takes_half_the_time_of_scikit_learn(benchmark, real_task):
    def seconds(system):
        return min(timeit.repeat(lambda: system.predict(real_task.blind(), Context()), number=1))

    with threadpool_limits(1):
        peer, ours = seconds(KnnImputer()), benchmark.pedantic(seconds, [load_system("knn")])
    print(f"\nknn: {ours:.2f} s; KNNImputer: {peer:.2f} s")
    assert ours / peer <= 0.5
