"""Samples for tests of datasets and planners."""

from mineyard.datasets.samples import Sample

WOODEN = "harvest_wood craft_planks_and_sticks craft_crafting_table craft_wooden_pickaxe"
STONE = f"{WOODEN} mine_stone craft_stone_pickaxe"
IRON = f"{STONE} mine_iron craft_furnace smelt_iron craft_iron_pickaxe"


def sample(path=WOODEN, task="obtain_wooden_pickaxe", near=("none",), **fields):
    usual = {"id": 1, "biome": "plains", "y_level": 72, "source": "original"}
    return Sample(task=task, reasoning_path=tuple(path.split()), nearby_structures=near, **(usual | fields))
