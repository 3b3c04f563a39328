import pytest

from mineyard.agents import make_agent
from mineyard.episodes.loop import play_episode
from mineyard.episodes.opening import open_world
from mineyard.episodes.verifying import verify_trace
from mineyard.errors import InputError
from mineyard.tasks import load_task


def test_the_expert_wins_on_terrain_that_paper_saved_and_leaves_it_unchanged(shared_data):
    folder = shared_data / "terrain"
    region = folder / "region" / "r.-4.0.mca"
    before = region.read_bytes()
    with open_world(terrain=folder, spawn=(-1591, 168)) as world:
        trace = play_episode(world, load_task("stone_pickaxe"), make_agent("expert"), 0)
    assert trace.ended_reason == "success"
    assert abs(trace.initial_state.position.x + 1591) < 3
    assert region.read_bytes() == before
    assert verify_trace(trace, folder).verified
    with pytest.raises(InputError, match="--terrain"):
        verify_trace(trace)


def test_a_folder_without_regions_is_refused(tmp_path):
    with pytest.raises(InputError, match="has no region/"):
        open_world(terrain=tmp_path, spawn=(0, 0))


def test_a_damaged_region_is_named(tmp_path):
    (tmp_path / "region").mkdir()
    (tmp_path / "region" / "r.0.0.mca").write_bytes(b"not a region")
    with (
        open_world(terrain=tmp_path, spawn=(8, 8)) as world,
        pytest.raises(InputError, match=r"r\.0\.0\.mca"),
    ):
        world.begin(load_task("gather_wood"), 0)
