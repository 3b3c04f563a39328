"""Small datasets, and the calls that bring them in."""

import json

from django.core.files.uploadedfile import SimpleUploadedFile

from apps.datasets import imports
from apps.datasets.models import Sample

WOODEN = ["harvest_wood", "craft_planks_and_sticks", "craft_crafting_table", "craft_wooden_pickaxe"]
STONE = [*WOODEN, "mine_stone", "craft_stone_pickaxe"]
NO_TABLE = [step for step in WOODEN if step != "craft_crafting_table"]


def row(number, path=WOODEN, task="obtain_wooden_pickaxe", **more):
    """Each number asks another question, so that no two are duplicates."""
    context = {"biome": "plains", "nearby_structures": ["none"], "y_level": 70 + number}
    return {"id": number, **context, "task": task, "reasoning_path": list(path), "source": "original"} | more


def file_of(rows, name="paths.json"):
    return SimpleUploadedFile(name, rows if isinstance(rows, bytes) else json.dumps(rows).encode())


def imported(user, rows, name="paths"):
    return imports.accept(imports.preview_file(user, file_of(rows), name))


def sample(key, dataset="paths"):
    return Sample.objects.get(dataset__name=dataset, key=str(key))


def exported(api, address="datasets/paths"):
    reply = api.get(f"/api/v1/{address}/export/json/")
    assert reply.status_code == 200, reply.content
    return json.loads(reply.content)
