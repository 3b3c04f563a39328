"""A real language model behind llama.cpp's OpenAI-compatible server. Both are fetched on first use."""

import json
import shutil
import socket
import subprocess
import sys
import urllib.error
from contextlib import contextmanager
from pathlib import Path

import pytest

from mineyard._util import folders
from mineyard._util.programs import CONDA_CLIENTS
from tests.platform.running import DIRECT, wait_for

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
_PACKAGE = "llama.cpp=*=cpu*" if sys.platform == "linux" else "llama.cpp"


@contextmanager
def served(key, log):
    """Gives the base URL."""
    folder = folders.cache() / "small-model"
    folder.mkdir(parents=True, exist_ok=True)
    program, weights = _llama_server(folder / "llama.cpp"), folder / "model.gguf"
    if not weights.exists():
        _convert(weights.with_suffix(".draft")).replace(weights)
    with socket.socket() as spare:
        spare.bind(("127.0.0.1", 0))
        port = spare.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --api-key {key} --ctx-size 8192 --parallel 1 --threads 1"
    with log.open("w") as output:
        server = subprocess.Popen(
            [program, "--model", weights, *options.split()], stdout=output, stderr=output
        )

    def ready():
        assert server.poll() is None, log.read_text()
        try:
            return DIRECT.open(f"http://127.0.0.1:{port}/health").read()
        except urllib.error.URLError:
            return None

    try:
        wait_for(ready)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.kill()
        server.wait()


def _llama_server(prefix):
    if found := shutil.which("llama-server") or shutil.which("llama-server", path=prefix / "bin"):
        return found
    client = next(filter(None, map(shutil.which, CONDA_CLIENTS)), None)
    if client is None:
        pytest.fail("Put llama.cpp's llama-server, or a conda client, on PATH.")
    channel = ["--override-channels", "--channel", "conda-forge"]
    subprocess.run([client, "create", "--yes", "--quiet", *channel, "--prefix", prefix, _PACKAGE], check=True)
    return prefix / "bin" / "llama-server"


def _convert(path):
    """llama.cpp's own converter is not in its packages, and this one model needs little of it."""
    import gguf
    from huggingface_hub import hf_hub_download
    from safetensors.torch import load_file

    config, tokenizer, chat = (
        json.loads(Path(hf_hub_download(MODEL, f"{name}.json")).read_bytes())
        for name in ("config", "tokenizer", "tokenizer_config")
    )
    writer = gguf.GGUFWriter(path, "llama")
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    ids = tokenizer["model"]["vocab"]
    tokens, special = sorted(ids, key=ids.get), {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens]
    )
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(chat["chat_template"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in load_file(hf_hub_download(MODEL, "model.safetensors")).items():
        values = tensor.float().numpy()
        if count := heads.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring rows of a head, where transformers pairs its two halves.
            values = values.reshape(count, 2, -1, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
        kind = gguf.GGMLQuantizationType.Q8_0 if values.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(names.get_name(name, [".weight"]), gguf.quantize(values, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path
