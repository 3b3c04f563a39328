"""Small data and a small T5, for the tests of planners."""

from functools import cache

from mineyard.datasets.samples import Query, Sample
from mineyard.learning.planners.data import TrainingData
from mineyard.learning.planners.settings import DTSettings, T5Settings

WOOD = ("harvest_wood", "craft_planks_and_sticks", "craft_crafting_table", "craft_wooden_pickaxe")
STONE = (*WOOD, "mine_stone", "craft_stone_pickaxe")
WOODEN_PICKAXE, STONE_PICKAXE = Query("obtain_wooden_pickaxe"), Query("obtain_stone_pickaxe")


@cache
def lessons():
    """The plan depends on the task, the biome and the inventory."""
    rows = []
    for query, plan in ((WOODEN_PICKAXE, WOOD), (STONE_PICKAXE, STONE)):
        for height in range(70, 80):
            here = query._replace(y_level=height)
            rows += [
                (here, plan),
                (here._replace(biome="desert"), ("explore", *plan)),
                (here._replace(inventory=(("oak_log", 8),)), plan[1:]),
            ]
    return [Sample.answering(query, plan, id=number) for number, (query, plan) in enumerate(rows, 1)]


def data():
    return TrainingData(
        *([s for s in lessons() if (s.y_level == 75) == held_out] for held_out in (False, True))
    )


def small_dt(**changes):
    usual = {"timesteps": 80, "batch_size": 16, "members": 2, "width": 32, "layers": 1, "learning_rate": 0.01}
    return DTSettings(**usual | {"dropout": 0.05} | changes)


def small_t5(folder, **changes):
    usual = {"timesteps": 120, "reinforce_steps": 0, "batch_size": 12, "learning_rate": 0.03}
    return T5Settings(base=str(folder), **usual | changes)


def write_t5(folder):
    """A real T5 folder, with random weights and a tokenizer of letters."""
    import torch
    from transformers import T5Config, T5ForConditionalGeneration, T5Tokenizer

    pieces = [
        "<pad>",
        "</s>",
        "<unk>",
        "\N{LOWER ONE EIGHTH BLOCK}",
        *"abcdefghijklmnopqrstuvwxyz0123456789-",
    ]
    T5Tokenizer(vocab=[(piece, -1.0) for piece in pieces], extra_ids=0).save_pretrained(folder)
    torch.manual_seed(0)
    config = T5Config(vocab_size=len(pieces), d_model=32, d_kv=8, d_ff=64, num_layers=1, num_heads=4)
    T5ForConditionalGeneration(config).save_pretrained(folder)
    return folder
