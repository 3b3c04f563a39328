"""A planner's network in a checkpoint. T5's tokenizer is in it too, so that playing downloads nothing."""

from collections.abc import Collection, Iterable

import numpy as np
import torch
from torch.optim import Optimizer

from mineyard.learning import require_extra
from mineyard.learning.checkpoints import BYTES, CheckpointError, PlannerCheckpoint, Tensors
from mineyard.learning.planners.dt import DecisionTransformer
from mineyard.learning.planners.network import PlanNetwork
from mineyard.learning.planners.settings import DTSettings, PlannerSettings
from mineyard.learning.weights import load_weights, tensors_of
from mineyard.skills.table import SKILLS

_SEEN, _TOKENIZER = f"{BYTES}seen", f"{BYTES}tokenizer"
_FINGERPRINT_BYTES = 8


def new_network(settings: PlannerSettings) -> PlanNetwork:
    """The network that a training starts from: a new Decision Transformer, or a pretrained T5."""
    if isinstance(settings, DTSettings):
        return DecisionTransformer(settings, list(SKILLS), [])
    require_extra("transformers")
    from mineyard.learning.planners.t5 import pretrained

    return pretrained(settings, list(SKILLS))


def stored_tensors(network: PlanNetwork, optimizer: Optimizer | None, seen: Iterable[str]) -> Tensors:
    """The tensors of a planner's checkpoint. `seen` are the fingerprints of its training queries.

    T5's moments are left out, since they would be twice the size of the rest.
    """
    tensors = tensors_of(network, optimizer if isinstance(network, DecisionTransformer) else None)
    texts = {_SEEN: bytes.fromhex("".join(sorted(seen)))}
    if not isinstance(network, DecisionTransformer):
        texts[_TOKENIZER] = network.tokenizer.to_str().encode()  # type: ignore[union-attr, operator]
    return tensors | {name: np.frombuffer(text, np.uint8) for name, text in texts.items()}


def load_network(checkpoint: PlannerCheckpoint, settings: PlannerSettings | None = None) -> PlanNetwork:
    """Rebuilds a checkpoint's network. `settings` may differ from its own in what shapes no weight."""
    info = checkpoint.info
    settings = settings or info.settings
    network: PlanNetwork
    if isinstance(settings, DTSettings):
        with torch.device("meta"):
            network = DecisionTransformer(settings, info.skills, info.vocabulary)
    else:
        require_extra("transformers")
        from tokenizers import Tokenizer

        from mineyard.learning.planners.t5 import T5Network

        try:
            tokenizer = Tokenizer.from_buffer(_bytes(checkpoint, _TOKENIZER))
        except ValueError:
            raise CheckpointError(checkpoint.source, ["Its tokenizer cannot be read."]) from None
        assert info.shape is not None
        with torch.device("meta"):
            network = T5Network(settings, info.skills, info.vocabulary, info.shape, tokenizer)
    load_weights(network, checkpoint)
    return network


def seen_by(checkpoint: PlannerCheckpoint) -> Collection[str]:
    """The fingerprints of the queries that it has learnt from, also before a fine-tuning."""
    return frozenset(_bytes(checkpoint, _SEEN).hex(" ", _FINGERPRINT_BYTES).split())


def _bytes(checkpoint: PlannerCheckpoint, name: str) -> bytes:
    if name not in checkpoint.tensors:
        raise CheckpointError(checkpoint.source, [f"It lacks the tensor {name}."])
    return checkpoint.tensors[name].tobytes()
