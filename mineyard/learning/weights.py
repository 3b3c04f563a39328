"""Moves a network's weights and its optimiser's moments into a checkpoint's tensors, and back."""

import torch
from torch import nn
from torch.optim import Optimizer

from mineyard._util.jsonfiles import quote
from mineyard.learning.checkpoints import AnyCheckpoint, CheckpointError, Tensors


def tensors_of(network: nn.Module, optimizer: Optimizer | None) -> Tensors:
    """A network's weights, and any optimiser's moments, as a checkpoint's named arrays."""
    named = {f"policy.{name}": tensor for name, tensor in network.state_dict().items()}
    for index, moments in optimizer.state_dict()["state"].items() if optimizer else ():
        named |= {f"optimizer.{index}.{name}": tensor for name, tensor in moments.items()}
    return {name: tensor.detach().cpu().contiguous().numpy() for name, tensor in named.items()}


def load_weights(network: nn.Module, checkpoint: AnyCheckpoint) -> None:
    """Loads a checkpoint's weights into a network, after checking their shapes.

    A network on the meta device gets its memory only now, when its size is known to be the file's.
    """
    empty = network.state_dict()
    wanted = {f"policy.{name}": tuple(tensor.shape) for name, tensor in empty.items()}
    _check_shapes(checkpoint, "policy.", wanted)
    network.load_state_dict(
        {name.removeprefix("policy."): torch.tensor(checkpoint.tensors[name]) for name in wanted},
        assign=any(tensor.is_meta for tensor in empty.values()),
    )


def has_moments(checkpoint: AnyCheckpoint) -> bool:
    """Whether the checkpoint holds an optimiser's state."""
    return any(name.startswith("optimizer.") for name in checkpoint.tensors)


def load_moments(optimizer: Optimizer, checkpoint: AnyCheckpoint) -> None:
    """Restores an optimiser's state from a checkpoint, if it holds one."""
    # A checkpoint from before the first update has none.
    if not has_moments(checkpoint):
        return
    trained = [weights for group in optimizer.param_groups for weights in group["params"]]
    shapes = {
        (index, name): () if name == "step" else tuple(weights.shape)
        for index, weights in enumerate(trained)
        for name in ("step", "exp_avg", "exp_avg_sq")
    }
    _check_shapes(
        checkpoint, "optimizer.", {f"optimizer.{i}.{name}": shape for (i, name), shape in shapes.items()}
    )
    state: dict[int, dict[str, torch.Tensor]] = {}
    for index, name in shapes:
        state.setdefault(index, {})[name] = torch.tensor(checkpoint.tensors[f"optimizer.{index}.{name}"])
    optimizer.load_state_dict(optimizer.state_dict() | {"state": state})


def _check_shapes(checkpoint: AnyCheckpoint, prefix: str, wanted: dict[str, tuple[int, ...]]) -> None:
    found = {name: tensor.shape for name, tensor in checkpoint.tensors.items() if name.startswith(prefix)}
    if wrong := sorted(name for name in found | wanted if found.get(name) != wanted.get(name)):
        raise CheckpointError(checkpoint.source, [f"Its tensor {quote(wrong[0])} does not fit the network."])
