import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from walsbench import UsageError, load_system
from walsbench.toolkit import Encoding
from walsbench_systems.neural.optimiser import Optimiser
from walsbench_systems.text.heads import Head, class_weights
from walsbench_systems.text.network import BiLSTM, Network
from walsbench_systems.text.tokens import tokens

LINES = st.lists(st.text("ab ŋ語😀", min_size=1, max_size=30), min_size=2, max_size=4)


def test_bytes_end_with_a_marker_and_byte_ngrams_lengthen_the_sequence():
    assert tokens(["é", "a"], load_system("text", embedding="bytes"))[..., 0].tolist() == [
        [0xC3 + 1, 0xA9 + 1, 257],
        [98, 257, 0],
    ]
    grams = tokens(["ab"], load_system("text", embedding="byte_ngrams", longest_ngram=2))[0]
    assert grams.tolist() == [[98, 0], [98, 99], [99, 0], [99, 257], [257, 0]]


def test_a_character_ngram_is_one_word_wherever_it_stands():
    settings = load_system("text", embedding="char_ngrams", longest_ngram=2, buckets=2**14)
    ids = tokens(["語a語a"], settings)[0, :, 0].tolist()
    assert [ids.index(x) for x in ids] == [0, 1, 2, 3, 0, 1, 2]


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"preset": "paper"},
        {"preset": "paper", "embedding": "bytes", "filters": ""},
        {"preset": "paper", "embedding": "char_ngrams"},
    ],
    ids=str,
)
@given(lines=LINES)
def test_a_line_does_not_depend_on_its_batch(settings, lines):
    settings = load_system("text", **settings, cells=4, dimension=4, buckets=99)
    torch.manual_seed(0)
    network = Network(settings, 2).eval()
    for convolution in network.convolutions:
        torch.nn.init.ones_(convolution.norm.bias)  # so that padding would show
    with torch.no_grad():
        together, alone = (network(torch.tensor(tokens(x, settings))) for x in (lines, lines[:1]))
    torch.testing.assert_close(together[:1], alone)


def test_padding_does_not_reach_batch_normalisation_in_training():
    settings = load_system("text", embedding="bytes")
    network, ids = Network(settings, 2), torch.tensor(tokens(["short", "a longer one"], settings))
    padded = torch.nn.functional.pad(ids, (0, 0, 0, 19))
    torch.testing.assert_close(network(ids), network(padded))


def test_the_recurrent_layer_agrees_with_a_packed_bidirectional_lstm():
    ours, theirs = BiLSTM(3, 4), torch.nn.LSTM(3, 4, batch_first=True, bidirectional=True)
    back = {f"{name}_reverse": x for name, x in ours.back.state_dict().items()}
    theirs.load_state_dict(ours.onward.state_dict() | back)
    x, lengths = torch.randn(3, 6, 3), torch.tensor([6, 4, 1])
    mask = torch.arange(6) < lengths[:, None]
    expected = pad_packed_sequence(theirs(pack_padded_sequence(x, lengths, True))[0], True)[0]
    torch.testing.assert_close(ours(x, mask)[mask], expected[mask])


def test_class_weights_are_reciprocal_frequencies_and_zero_for_unseen_classes():
    encoding = Encoding([[1, 2, 3], [1, 2]], np.zeros((0, 2), np.int32))
    weights = class_weights(np.array([9, 3, 0, 0, 0], np.float32), encoding)
    np.testing.assert_allclose(weights, [12 / 27, 12 / 9, 0, 0, 0])


@pytest.mark.parametrize("kind", ["sigmoid", "softmax"])
def test_the_loss_ignores_unseen_classes_and_unattested_features(kind):
    head = Head(kind, torch.tensor([0, 0, 0, 1, 1]), torch.tensor([1, 1, 0, 1, 1]).bool())
    logits, weights = torch.tensor([[0.3, -1, 9, 2, 4]]), torch.tensor([1, 2.5, 0, 1, 1])
    y, attested = torch.tensor([[0.0, 1, 0, 0, 0]]), torch.tensor([[1.0, 1, 1, 0, 0]])
    if kind == "softmax":
        expected = cross_entropy(logits[:, :2], y[:, :2], weights[:2], reduction="sum")
    else:
        expected = binary_cross_entropy_with_logits(
            logits[:, :2], y[:, :2], pos_weight=weights[:2], reduction="sum"
        )
    torch.testing.assert_close(head.loss(logits, y, attested, weights), expected)
    probabilities = head.log_probabilities(logits).exp()[0]
    assert probabilities[2] == 0
    assert [probabilities[:3].sum(), probabilities[3:].sum()] == pytest.approx([1, 1])


@pytest.mark.parametrize("method", ["adadelta", "adam"])
def test_a_step_is_the_clipped_step_of_the_named_method(method):
    network = torch.nn.Linear(2, 1, bias=False)
    torch.nn.init.zeros_(network.weight)
    optimiser, slope = Optimiser(network, method), torch.tensor([30.0, 40])
    optimiser.step(network(slope).sum(), rate=0.5, clip=10)
    g = slope / 5
    step = g * (1e-8 / (0.05 * g**2 + 1e-8)) ** 0.5 if method == "adadelta" else g.sign()
    torch.testing.assert_close(network.weight[0], -0.5 * step, rtol=1e-4, atol=0)
    assert optimiser.first[0][0].tolist() == pytest.approx(
        (0.05 * g**2 if method == "adadelta" else 0.1 * g).tolist(), rel=1e-4
    )


def test_the_paper_preset_is_section_5_2():
    paper = load_system("text", "paper")
    assert (paper.embedding, paper.sizes, paper.buckets) == ("byte_ngrams", (32, 7), 2**14)
    others = [load_system("text", "paper", embedding=x).sizes for x in ("bytes", "char_ngrams")]
    assert others == [(8, 1), (256, 5)]
    assert (paper.filters, paper.cells, paper.dropout) == ((20, 40, 60), 128, 0.5)
    assert (paper.optimiser, paper.learning_rate, paper.batch_size) == ("adadelta", 5e-5, 8)
    assert (paper.l2, paper.clip, paper.class_weights, paper.time_limit) == (0.05, 10, True, None)


@pytest.mark.parametrize(
    ("name", "value"), [("filters", "8,8"), ("filters", "8,0,8"), ("balance", "2"), ("steps", "0")]
)
def test_a_wrong_setting_is_named(name, value):
    with pytest.raises(UsageError, match=f"{name} must be"):
        load_system("text", **{name: value})
