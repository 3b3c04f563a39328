import io
import pickle
import subprocess
import sys
import zipfile

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given, settings
from hypothesis import strategies as st

from mineyard.learning.agent import CheckpointAgent, find_checkpoint
from mineyard.learning.checkpoints import (
    CheckpointError,
    checkpoints_in,
    parse_checkpoint,
    read_checkpoint,
    write_checkpoint,
)
from mineyard.learning.policies import Policy
from mineyard.sim.engine import Simulator
from mineyard.skills.table import SKILLS


@pytest.fixture(scope="module")
def content(fixed_dqn):
    return checkpoints_in(fixed_dqn)[-1].read_bytes()


def test_reading_one_imports_neither_torch_nor_numba(fixed_dqn):
    code = (
        "import sys, pathlib, mineyard.learning.report, mineyard.learning.checkpoints as c;"
        "info = c.read_checkpoint(pathlib.Path(sys.argv[1])).info;"
        "print(info.timesteps, {'torch', 'numba'} & set(sys.modules))"
    )
    printed = subprocess.check_output([sys.executable, "-c", code, checkpoints_in(fixed_dqn)[-1]], text=True)
    assert printed == "24000 set()\n"


class Touching:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


@pytest.mark.parametrize("protocol", [0, 2, 5, "zip"])
def test_a_pickle_is_refused_unopened(tmp_path, protocol):
    data = pickle.dumps(Touching(tmp_path / "ran"), 2 if protocol == "zip" else protocol)
    if protocol == "zip":
        with zipfile.ZipFile(archive := io.BytesIO(), "w") as file:
            file.writestr("data.pkl", data)
        data = archive.getvalue()
    with pytest.raises(CheckpointError, match=r"pickle.* can run code"):
        parse_checkpoint(data, "upload.safetensors")
    assert not (tmp_path / "ran").exists()


def test_each_kind_of_wrong_file_gets_its_reason(content):
    for data, reason in [
        (b"", "empty"),
        (b"some text about a model", "not a safetensors file"),
        (content[:100], "cut short"),
        (content[:-4], "damaged"),
        (content[:-1] + bytes([content[-1] ^ 1]), "checksum does not match"),
        (content.replace(b'\\"seed\\":0', b'\\"seed\\":1'), "checksum does not match"),
        (safetensors.numpy.save({"w": np.zeros(1, np.float32)}), "Mineyard did not write it"),
    ]:
        with pytest.raises(CheckpointError, match=reason):
            parse_checkpoint(data, "upload")


@settings(max_examples=100, deadline=None, derandomize=True)
@given(place=st.integers(0, 20_000), flip=st.integers(1, 255))
def test_a_changed_byte_is_refused_or_changes_nothing(content, place, flip):
    damaged = bytearray(content)
    damaged[place] ^= flip
    try:
        checksum = parse_checkpoint(bytes(damaged), "upload").checksum
    except CheckpointError:
        return
    assert checksum == parse_checkpoint(content, "upload").checksum


@pytest.mark.parametrize(
    ("info", "tensors", "reason"),
    [
        ({"format_version": 2}, {}, "Upgrade Mineyard"),
        ({"skills": ["idle", "fly"]}, {}, 'skill 1 is "fly"'),
        ({"features": ["body.mood"]}, {}, "no feature here"),
        ({"features": ["body.health"]}, {}, "lack its skills' mask"),
        ({}, {"policy.q_net.value.bias": np.full(1, np.nan, np.float32)}, "finite"),
        ({}, {"policy.q_net.value.bias": np.zeros(2, np.float32)}, "does not fit the network"),
    ],
)
@pytest.mark.filterwarnings("ignore:Pydantic serializer")
def test_a_whole_file_with_wrong_contents_is_refused(fixed_dqn, tmp_path, info, tensors, reason):
    good, path = find_checkpoint(fixed_dqn), tmp_path / "wrong.safetensors"
    write_checkpoint(path, good.info.model_copy(update=info), good.tensors | tensors)
    with pytest.raises(CheckpointError, match=reason):
        CheckpointAgent(read_checkpoint(path))


def test_a_checkpoint_from_before_the_last_skill_was_added_still_plays(fixed_dqn, tmp_path):
    good, path = find_checkpoint(fixed_dqn), tmp_path / "old.safetensors"
    column = good.info.features.index(f"mask.{good.info.skills[-1]}")
    tensors = {
        name: np.delete(tensor, column, axis=1)
        if tensor.shape[1:] == (len(good.info.features),)
        else tensor[:-1]
        if tensor.shape[:1] == (len(SKILLS),)
        else tensor
        for name, tensor in good.tensors.items()
    }
    older = {"skills": good.info.skills[:-1], "features": np.delete(good.info.features, column).tolist()}
    write_checkpoint(path, good.info.model_copy(update=older), tensors)
    seen = Simulator(good.info.settings.tasks, range(8), env_aware=True).observations
    assert Policy(read_checkpoint(path)).choose(seen).tolist() == Policy(good).choose(seen).tolist()
