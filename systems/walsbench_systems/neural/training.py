"""The training loop: progress, a time estimate, validation, checkpoints and resuming."""

import math
from collections.abc import Callable
from dataclasses import asdict, dataclass
from datetime import timedelta
from time import monotonic

import numpy as np
import torch
from torch import Tensor, nn

from walsbench import Context, WalsbenchError
from walsbench_systems.neural.checkpoint import read_checkpoint, write_checkpoint
from walsbench_systems.neural.optimiser import Method, Optimiser

_SECONDS_BETWEEN_CHECKPOINTS = 5.0  # or longer, so that writing them takes at most 2% of the time
_SECONDS_BEFORE_ESTIMATE = 3.0
_SECONDS_WORTH_TELLING = 60


@dataclass(frozen=True)
class Plan:
    steps: int
    loss: Callable[[int], Tensor]
    """The loss on a step's batch, which must follow from the step's number and the seed alone."""
    method: Method
    rate: Callable[[int], float]
    clip: float | None = None
    validate: Callable[[], float] | None = None
    """A figure that falls as the network improves. The network ends as it was at the lowest."""
    validate_every: int = 1
    patience: int = 10
    """How many validations without improvement make a plateau."""
    plateau_factor: float = 0
    """What the first plateau multiplies the learning rate by. The next one ends the training."""


@dataclass
class _State:
    step: int = 0
    best: float | None = None
    stale: int = 0
    scale: float = 1


def step_cap(steps: int, passes: float | None, items: int, batch_size: int) -> int:
    """`steps`, or fewer if that many would pass over the items more than `passes` times."""
    return min(steps, math.ceil(passes * items / batch_size)) if passes else steps


def one_cycle(peak: float, steps: int) -> Callable[[int], float]:
    """A learning rate that rises over the first twentieth of the steps, then falls to zero."""
    return lambda step: peak * min((step + 1) / math.ceil(steps / 20), (1 - step / steps) / 0.95, 1)


def random_for(seed: int, *purpose: int) -> np.random.Generator:
    """A generator that depends on nothing drawn before, so that a resumed run draws the same."""
    return np.random.default_rng([seed % 2**64, *purpose])


def train(network: nn.Module, plan: Plan, context: Context) -> None:
    """Train in place. An interrupted run that is resumed ends with the same weights."""
    optimiser, state, weights = Optimiser(network, plan.method), _State(), network.state_dict()
    best = {f"best.{name}": x.clone() for name, x in weights.items() if plan.validate}
    tensors = {**weights, **best, **optimiser.tensors()}
    path = context.checkpoints and context.checkpoints / "checkpoint.safetensors"
    if path and path.exists():
        state = _State(**read_checkpoint(path, tensors))
        context.say(f"resuming at step {state.step:,} of {plan.steps:,}")

    tell, due = _estimator(plan.steps, context), monotonic() + _SECONDS_BETWEEN_CHECKPOINTS
    network.train()
    while state.step < plan.steps and state.scale:
        torch.manual_seed(int(random_for(context.seed, state.step).integers(2**63)))  # for dropout
        loss = plan.loss(state.step)
        if not loss.isfinite():
            raise WalsbenchError(f"Training diverged at step {state.step:,}. Lower learning_rate.")
        optimiser.step(loss, plan.rate(state.step) * state.scale, plan.clip)
        state.step += 1
        if plan.validate and (state.step % plan.validate_every == 0 or state.step == plan.steps):
            network.eval()
            with torch.no_grad():
                figure = plan.validate()
            network.train()
            state.stale += 1
            if state.best is None or figure < state.best:
                state.best, state.stale = figure, 0
                for kept, weight in zip(best.values(), weights.values(), strict=True):
                    kept.copy_(weight)
            elif state.stale >= plan.patience:
                state.scale, state.stale = plan.plateau_factor if state.scale == 1 else 0, 0
        if path and (began := monotonic()) >= due:
            write_checkpoint(path, tensors, asdict(state))
            due = monotonic() + max(_SECONDS_BETWEEN_CHECKPOINTS, 50 * (monotonic() - began))
        tell(state.step)

    if state.step < plan.steps:
        context.say(f"stopped at step {state.step:,}, since validation no longer improved")
    if state.best is not None:
        network.load_state_dict(dict(zip(weights, best.values(), strict=True)))
    network.eval()
    context.notes["steps"] = state.step


def _estimator(steps: int, context: Context) -> Callable[[int], None]:
    """What to call after each step. It moves the bar, and says how long the rest will take.

    It says so again if the pace halves or doubles.
    """
    mark: tuple[int, float] | None = None  # the first step is slow, so timing starts after it
    window, told = _SECONDS_BEFORE_ESTIMATE, 0.0

    def tell(step: int) -> None:
        nonlocal mark, window, told
        context.progress(step, steps)
        mark = mark or (step, monotonic())
        if (seconds := monotonic() - mark[1]) < window:
            return
        pace = seconds / max(1, step - mark[0])
        mark, window = (step, monotonic()), min(2 * window, _SECONDS_WORTH_TELLING)
        if max(pace, told) * (steps - step) >= _SECONDS_WORTH_TELLING and not 0.5 < told / pace < 2:
            told, left = pace, timedelta(seconds=round(pace * (steps - step)))
            resumes = "; if interrupted, the same command resumes" * bool(context.checkpoints)
            context.say(
                f"{steps - step:,} more steps of {pace:.3g} s will take about {left}{resumes}"
            )

    return tell
