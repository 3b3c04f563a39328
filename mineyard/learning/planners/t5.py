"""The T5 planner: the goal and the context go in as text, and one token for each skill comes out.

The skills, and the names in the training prompts, are added tokens. Each starts from the pretrained pieces
of its words. The head knows only the skills, so nothing else can be decoded, and it costs next to nothing.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers import AutoConfig, AutoTokenizer, DynamicCache, EncoderDecoderCache, T5Config, T5Model
from transformers.utils import logging

from mineyard._util.jsonfiles import FileError, quote
from mineyard._util.validation import validate
from mineyard.datasets.samples import Query
from mineyard.errors import InputError, PlatformError
from mineyard.learning.planners.inputs import prompt_of
from mineyard.learning.planners.network import PADDING, Advance, PlanNetwork, chances, trimmed
from mineyard.learning.planners.records import T5Shape
from mineyard.learning.planners.settings import T5Settings

MAX_PROMPT_LENGTH = 256
_HEAD_SIZE = 0.4
_PAD, _END = 0, 1
"""T5's own tokens. Its decoder starts from the first."""


class T5Network(PlanNetwork):
    """A T5 that reads a query as text, and writes one token for each skill."""

    def __init__(
        self,
        settings: T5Settings,
        skills: Sequence[str],
        names: Sequence[str],
        shape: T5Shape,
        tokenizer: Tokenizer,
    ) -> None:
        """Its weights are to be loaded."""
        super().__init__(skills, names)
        self.shape, self.tokenizer, self._aware = shape, tokenizer, settings.env_aware
        self._pieces = cache(self._split)
        # The stacks are given embeddings, so their own table need hold nothing.
        config: dict[str, Any] = shape.model_dump() | {"vocab_size": 2, "dropout_rate": settings.dropout}
        model = T5Model(T5Config(**config))
        self.encoder, self.decoder = model.encoder, model.decoder
        del self.encoder.embed_tokens, self.decoder.embed_tokens
        self.words = nn.Parameter(torch.empty(shape.vocab_size, shape.d_model), requires_grad=False)
        self.names = nn.Parameter(torch.empty(len(names), shape.d_model))
        self.steps = nn.Parameter(torch.empty(self.stop + 1, shape.d_model))
        self.head = nn.Linear(shape.d_model, self.stop + 1)

    def _split(self, text: str) -> list[int]:
        pieces = self.tokenizer.encode(text.replace("_", " "), add_special_tokens=False).ids
        return [piece for piece in pieces if piece < self.shape.vocab_size] or [_PAD]

    def meanings(self, texts: Sequence[str]) -> Tensor:
        """Scaled to the length of one piece."""
        pieces = [self.words[self._pieces(text)] for text in texts]
        return torch.stack([each.sum(dim=0) / len(each) ** 0.5 for each in pieces])

    def _words(self, query: Query) -> list[str]:
        return [word for word in prompt_of(query, self._aware).split() if word[0].isalpha()]

    def _grow(self, words: Sequence[str]) -> None:
        self.names = nn.Parameter(torch.cat([self.names, self.meanings(words)]))

    def step_sizes(self) -> list[tuple[nn.Parameter, float]]:
        """T5's tensors differ widely in size, and it was pretrained with steps in proportion."""
        return [
            (
                weights,
                _HEAD_SIZE if name.startswith("head.") else float(weights.detach().square().mean()) ** 0.5,
            )
            for name, weights in self.named_parameters()
            if weights.requires_grad
        ]

    def read(self, queries: Sequence[Query], returns: Sequence[float | None]) -> Tensor:
        def tokens(word: str) -> list[int]:
            added = self.vocabulary.get(word)
            return self._pieces(word) if added is None else [self.shape.vocab_size + added]

        prompts = (prompt_of(query, self._aware, self.vocabulary).split() for query in queries)
        return self.padded(
            [[t for word in words for t in tokens(word)][:MAX_PROMPT_LENGTH] for words in prompts]
        )

    def _encode(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        inputs = trimmed(inputs)
        added = inputs - self.shape.vocab_size
        words = self.words[inputs.clamp(0, self.shape.vocab_size - 1)]
        embedded = torch.where(added[..., None] >= 0, self.names[added.clamp(min=0)], words)
        mask = inputs != PADDING
        return self.encoder(inputs_embeds=embedded, attention_mask=mask).last_hidden_state, mask

    def _decode(self, tokens: Tensor, read: Tensor, mask: Tensor, past: EncoderDecoderCache | None) -> Tensor:
        hidden: Tensor = self.decoder(
            inputs_embeds=self.steps[tokens],
            encoder_hidden_states=read,
            encoder_attention_mask=mask,
            cache=past,
            use_cache=past is not None,
        ).last_hidden_state
        return nn.functional.rms_norm(hidden, hidden.shape[-1:])

    def forward(self, inputs: Tensor, targets: Tensor) -> Tensor:
        # Several plans for one prompt come in a row, and share its encoding.
        prompts, rows = torch.unique_consecutive(inputs, dim=0, return_inverse=True)
        read, mask = self._encode(prompts)
        hidden = self._decode(self.shifted(targets), read[rows], mask[rows], None)
        logits: Tensor = self.head(hidden[targets != PADDING])
        return logits[None]

    def begin(self, inputs: Tensor) -> Advance:
        read, mask = self._encode(inputs)
        past = EncoderDecoderCache(DynamicCache(), DynamicCache())

        def advance(parents: Tensor, tokens: Tensor) -> Tensor:
            nonlocal read, mask
            if not torch.equal(parents, torch.arange(len(read), device=self.device)):
                read, mask = read[parents], mask[parents]
                past.batch_select_indices(parents)
            return chances(self.head(self._decode(tokens[:, None], read, mask, past)[:, 0])[None])

        return advance


def pretrained(settings: T5Settings, skills: Sequence[str]) -> T5Network:
    """Loads the model that `settings.base` names. It reads safetensors only, and runs none of its code."""
    base = settings.base
    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    if not Path(base).is_dir() and (base.startswith((".", "/")) or base.count("/") > 1):
        raise InputError(f"There is no folder {quote(base)}.")
    try:
        config = AutoConfig.from_pretrained(base, trust_remote_code=False)
        if config.model_type != "t5":
            raise InputError(f"{quote(base)} is a {config.model_type} model, and not a T5.")
        shape = validate(T5Shape, {key: getattr(config, key) for key in T5Shape.model_fields}, base)
        tokenizer = AutoTokenizer.from_pretrained(base, trust_remote_code=False).backend_tokenizer
        loaded: Any = T5Model.from_pretrained(
            base, use_safetensors=True, dtype=torch.float32, output_loading_info=True
        )
    except (OSError, ValueError, RuntimeError) as error:
        kind = InputError if Path(base).is_dir() else PlatformError
        raise kind(f"The model {quote(base)} cannot be loaded: {str(error).splitlines()[0][:300]}") from None
    model, found = loaded
    if missing := sorted(found["missing_keys"]):
        raise FileError(base, [f"Its weights lack {missing[0]}."])
    with torch.device("meta"):
        network = T5Network(settings, skills, [], shape, tokenizer)
    words = network.words = model.shared.weight.requires_grad_(False)
    weights = {
        name: weight
        for name, weight in model.state_dict().items()
        if name.startswith(("encoder.", "decoder.")) and "embed_tokens" not in name
    }
    meanings = network.meanings(skills)
    outputs = torch.cat([meanings, words[[_END]]])
    weights |= {
        "words": words,
        "names": words.new_zeros(0, shape.d_model),
        "steps": torch.cat([meanings, words[[_PAD]]]),
        "head.weight": nn.functional.normalize(outputs - outputs.mean(dim=0), dim=1),
        "head.bias": torch.zeros(len(outputs)),
    }
    network.load_state_dict(weights, assign=True)
    return network
