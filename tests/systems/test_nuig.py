import math
from dataclasses import replace

import numpy as np
import pytest
import torch

import walsbench
from walsbench import Context, Marks, UsageError, WalsbenchError, load_system
from walsbench.plugins.calling import predict
from walsbench_systems.neural import training
from walsbench_systems.nuig.network import Network

QUICK = {"epochs": 1, "steps_per_epoch": 20}


def run(task, context=None, preset=None, **settings):
    return predict(load_system("nuig", preset, **settings), task.blind(), context or Context())


def test_it_beats_frequency_from_the_five_attributes(demo):
    frequency = predict(load_system("frequency"), demo.blind(), Context())
    ours, theirs = (Marks.of(x.values, demo.gold).micro for x in (run(demo), frequency))
    assert ours > theirs + 0.02


def test_the_network_is_equations_1_to_6():
    feature = torch.tensor([0, 0, 0, 1, 3, 3])
    network = Network(load_system("nuig", width=8, heads=2), 4, feature, torch.ones(6)).eval()
    torch.manual_seed(0)
    for weight in network.parameters():
        torch.nn.init.normal_(weight, std=0.4)
    x = torch.randn(3, 5)
    wanted = torch.tensor([[1, 1, 0, 1], [0, 0, 0, 0], [0, 0, 0, 1]], dtype=torch.bool)

    expected = torch.zeros(3, 6)
    for row in range(3):
        y = torch.tanh(network.A2 @ torch.tanh(network.A1(x[row]))[None] + network.a2)
        for layer in network.layers:
            h = torch.tanh(layer.W(y))
            q, k, v = (f(h).chunk(2, dim=1) for f in (layer.query, layer.key, layer.value))
            heads = [(q[n] @ k[n].T / math.sqrt(4)).softmax(dim=1) @ v[n] for n in range(2)]
            y = h + layer.output(torch.cat(heads, dim=1))
        for j in wanted[row].nonzero().flatten():
            own = feature == j
            expected[row, own] = (network.W[own] @ y[j] + network.c[own]).log_softmax(dim=0)
    torch.testing.assert_close(network(x, wanted), expected)


def test_the_paper_preset_is_table_1_and_has_no_time_limit():
    paper = load_system("nuig", "paper")
    assert (paper.width, paper.layers, paper.dropout, paper.learning_rate) == (548, 6, 0.1, 0.1)
    assert (paper.batch_size, paper.epochs, paper.steps_per_epoch) == (20, 200, 50)
    assert (paper.schedule, paper.plateau_factor, paper.time_limit) == ("plateau", 0.001, None)
    assert load_system("nuig").time_limit > 0


def test_the_visible_cells_of_test_languages_are_not_used(demo):
    known, test = demo.known.copy(), demo.part == "test"
    known[test] = np.roll(known[test], 1, axis=0)
    first, second = (run(task, **QUICK) for task in (demo, replace(demo, known=known)))
    np.testing.assert_array_equal(first.probabilities, second.probabilities)


def test_languages_without_any_attribute_get_answers(demo):
    bare = replace(demo, languages=tuple(walsbench.Language(x.code) for x in demo.languages))
    assert Marks.of(run(bare, **QUICK).values, demo.gold).missing == 0


def test_an_interrupted_run_resumes_to_the_same_answers(demo, tmp_path, monkeypatch):
    settings = {
        "preset": "paper",
        "threads": 1,
        "width": 8,
        "layers": 2,
        "epochs": 4,
        "steps_per_epoch": 5,
    }
    whole = run(demo, **settings)

    def interrupt(done, total):
        if done == 12:
            raise KeyboardInterrupt

    monkeypatch.setattr(training, "_SECONDS_BETWEEN_CHECKPOINTS", 0)
    with pytest.raises(KeyboardInterrupt):
        run(demo, Context(progress=interrupt, checkpoints=tmp_path / "kept"), **settings)
    said = []
    resumed = run(demo, Context(say=said.append, checkpoints=tmp_path / "kept"), **settings)
    assert said[0].startswith("resuming at step")
    np.testing.assert_array_equal(resumed.probabilities, whole.probabilities)

    (tmp_path / "kept" / "checkpoint.safetensors").write_bytes(b"cut off")
    with pytest.raises(WalsbenchError, match=r"checkpoint\.safetensors: .* Delete it"):
        run(demo, Context(checkpoints=tmp_path / "kept"), **settings)


def test_a_long_run_says_how_long_it_will_take_and_again_if_its_pace_changes(demo, monkeypatch):
    steps, said = [], []
    monkeypatch.setattr(training, "monotonic", lambda: sum(10 + 90 * (x > 12) for x in steps))
    run(demo, Context(progress=lambda done, total: steps.append(done), say=said.append), **QUICK)
    assert said == [
        "18 more steps of 10 s will take about 0:03:00",
        "7 more steps of 28 s will take about 0:03:16",
        "6 more steps of 100 s will take about 0:10:00",
    ]


@pytest.mark.parametrize("threads", [1, 999, None])
def test_threads_are_capped_never_raised_and_restored(demo, threads):
    allowed, used = torch.get_num_threads(), set()
    run(
        demo,
        Context(progress=lambda *_: used.add(torch.get_num_threads())),
        threads=threads,
        **QUICK,
    )
    assert used == {1 if threads == 1 else allowed}
    assert torch.get_num_threads() == allowed


@pytest.mark.parametrize(("factor", "rates"), [(0.5, [1, 1, 1, 1, 0.5, 0.5]), (0, [1, 1, 1, 1])])
def test_a_plateau_lowers_the_rate_and_the_next_stops_and_the_best_weights_are_kept(factor, rates):
    network, figures, weights = torch.nn.Linear(1, 1, bias=False), iter([3, 1, 2, 2, 2, 2]), [0]
    torch.nn.init.zeros_(network.weight)
    plan = training.Plan(
        60,
        lambda step: -network.weight.sum(),
        "sgd",
        lambda step: 1,
        validate=figures.__next__,
        patience=2,
        plateau_factor=factor,
    )
    training.train(
        network, plan, Context(progress=lambda *_: weights.append(network.weight.item()))
    )
    assert np.diff(weights).tolist() == rates
    assert network.weight.item() == 2


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"width": "0"}, "width must be above 0"),
        ({"heads": "5"}, "multiple of heads"),
        ({"dropout": "1"}, "dropout must be"),
        ({"device": "gpu"}, "device must be"),
        ({"device": "cuda:99"}, "no device 'cuda:99'"),
    ],
)
def test_a_wrong_setting_is_named(demo, settings, message):
    with pytest.raises(UsageError, match=message):
        run(demo, **settings)
