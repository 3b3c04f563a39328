import json
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from apps.common.errors import RefusedError
from apps.datasets import columns, curation, imports, publishing, starter, summaries, writing
from apps.datasets.models import Batch, Dataset, Sample
from mineyard.datasets.files import read_dataset
from mineyard.planning.checking import check_dataset
from tests.platform.datasets.rows import NO_TABLE, STONE, WOODEN, exported, file_of, imported, row, sample

pytestmark = pytest.mark.database


def preview(api, rows, name="paths.json", **fields):
    return api.post("/api/v1/imports/", {"file": file_of(rows, name), **fields}, format="multipart")


def accept(api, batch, **body):
    return api.post(f"/api/v1/imports/{batch['id']}/accept/", body, format="json")


def test_a_preview_shows_the_findings_and_adds_nothing_until_it_is_accepted(api, pages):
    batch = preview(api, [row(1), row(2, NO_TABLE), row(1) | {"id": 3}]).json()

    summary = batch["summary"]
    assert (summary["samples"], summary["executable"], summary["works"]) == (3, 2, 2 / 3)
    assert (summary["findings"]["step_fails"], summary["findings"]["duplicate"]) == (1, 1)
    assert "Import 3 samples" in pages.get(f"/imports/{batch['id']}/").text
    assert (
        api.get("/api/v1/datasets/").json()["results"] == api.get("/api/v1/samples/").json()["results"] == []
    )
    assert pages.get("/datasets/paths/").status_code == 404

    assert accept(api, batch).json()["samples"] == accept(api, batch).json()["samples"] == 3
    assert api.get("/api/v1/datasets/paths/").json()["summary"] == summary
    assert api.delete(f"/api/v1/imports/{batch['id']}/").status_code == 400


@pytest.mark.parametrize("file_format", ["json", "jsonl", "csv"])
def test_an_export_imports_as_the_same_samples(api, user, file_format):
    odd = {"reasoning_text": '=1+1\r\n"é" \u2028', "rater": {"z": [1, 2.5, None], "a": ""}, "health": None}
    rows = [row(2, **odd), row(1, ["mine_iron_ore", "fly"]) | {"id": "a|b"}]
    imported(user, rows)
    content = api.get(f"/api/v1/datasets/paths/export/{file_format}/").content

    accept(api, preview(api, content, f"Again.{file_format}").json())

    assert exported(api) == exported(api, "datasets/again") == rows


def test_a_model_s_samples_are_held_for_review(api, pages):
    rows = [row(1), row(2, source="llm:openai/m"), row(3, source="LLM:m+repaired")]
    batch = preview(api, rows).json()

    assert batch["held"] == 2
    assert "Held for review: 2 " in pages.get(f"/imports/{batch['id']}/").text
    accept(api, batch)
    assert [sample(key).review for key in (1, 2, 3)] == ["unreviewed", "held", "held"]
    assert exported(api) == rows[:1]
    assert (
        pages.get(imported(sample(1).batch.author, rows[1:], "models").get_absolute_url()).status_code == 200
    )


def test_one_bad_row_refuses_the_file_and_names_its_place(api, pages):
    rows = [row(1), row(2, y_level="deep")]
    [problem] = preview(api, rows).json()["file"]
    page = pages.post("/datasets/", {"file": file_of(rows), "dataset": "kept-name"})

    assert problem == 'paths.json: sample 2 (id 2), y_level: Expected a number, not "deep".'
    assert "y_level: Expected a number" in page.text
    assert 'value="kept-name"' in page.text
    assert not Dataset.objects.exists()


def test_an_import_that_breaks_off_leaves_the_dataset_as_it_was(api, user, monkeypatch):
    imported(user, [row(1)])
    monkeypatch.setattr(writing, "CHUNK", 2)

    def check(sample):
        if sample.id == 6:
            assert (Sample.with_staged.count(), exported(api)) == (5, [row(1)])
            raise MemoryError
        return columns.check(sample)

    samples = [columns.sample_in(Sample(content=json.dumps(row(n)))) for n in range(2, 8)]
    with pytest.raises(MemoryError):
        imports.stage(user, "paths", samples, "more", check=check)

    assert (Sample.with_staged.count(), Batch.objects.count()) == (1, 1)


def test_accepting_writes_no_sample(user):
    batch = imports.preview_file(user, file_of([row(1), row(2)]))
    with CaptureQueriesContext(connection) as queries:
        imports.accept(batch)
    writes = [query["sql"].split()[1] for query in queries if query["sql"].startswith(("UPDATE", "INSERT"))]
    assert set(writes) == {'"datasets_dataset"', '"datasets_batch"'}


def test_a_second_file_overwrites_nothing(api, user):
    imported(user, [row(1), row(2)])
    batch = preview(api, [row(1), row(2, NO_TABLE), row(3), row(7) | {"id": "3"}]).json()
    accept(api, batch)

    assert (batch["known"], batch["renumbered"]) == (1, 2)
    assert exported(api) == [row(1), row(2), row(2, NO_TABLE) | {"id": 4}, row(3), row(7) | {"id": 5}]
    assert sample(4).former_key == "2"


@pytest.mark.parametrize("ids", ["own", "none", "taken"])
def test_a_file_imported_twice_adds_nothing_even_after_its_samples_were_mended(api, user, ids):
    imported(user, [row(1), row(2)])
    rows = [row(11, NO_TABLE), row(12, ["chop"]), row(13), row(14)]
    for number, each in enumerate(rows, 1):
        each["id"] = {"own": each["id"], "none": None, "taken": number}[ids]
    accept(api, preview(api, rows).json(), mapping={"chop": WOODEN})
    repaired, _, edited, _ = Sample.objects.all()[2:]
    assert curation.accept_repair(user, repaired, repaired.revision)
    assert curation.edit(user, edited, edited.revision, {"biome": "forest", "health": 3}, "rejected")
    before = exported(api)

    again = preview(api, [row(20), *rows[::-1]]).json()
    accept(api, again)

    assert again["known"] == 4
    assert exported(api) == [*before, row(20)]
    assert preview(api, exported(api)).json()["summary"]["samples"] == 0


def test_two_previews_of_one_file_with_no_ids_add_it_once(api, user):
    imported(user, [row(1)])
    one, other = (preview(api, [row(5) | {"id": None}]).json() for _ in range(2))
    assert accept(api, one).status_code == 200
    assert "were imported after this preview" in accept(api, other).text
    assert len(exported(api)) == 2


def test_import_with_a_wrong_mapping_imports_nothing_and_keeps_what_was_typed(api, pages):
    batch = preview(api, [row(1, ["chop"])]).json()
    form = {"revision": 0, "name": ["chop"], "skills": ["harvest_wod"]}
    page = pages.post(f"/imports/{batch['id']}/accept/", form).text
    assert "No skill is named" in page
    assert 'value="harvest_wod"' in page
    assert not Sample.objects.exists()


def test_the_preview_names_the_encoding_and_takes_another(api, pages):
    text = "task,reasoning_path,reasoning_text\nobtain_food,idle,Срубить дерево"
    page = pages.post("/datasets/", {"file": file_of(text.encode("cp1251"), "a.csv")}, follow=True)
    assert "Read as CSV with commas, in Windows-1251." in page.text
    accept(api, preview(api, text.encode("cp866"), "paths.csv", encoding="cp866").json())
    assert sample(1).record["reasoning_text"] == "Срубить дерево"


def test_of_two_previews_that_clash_only_the_first_is_accepted(api):
    one, other = (preview(api, [row(1)]).json() for _ in range(2))
    assert accept(api, one).status_code == 200
    assert "was made after this preview" in accept(api, other).text

    one, other = (preview(api, [row(2, path)]).json() for path in (WOODEN, NO_TABLE))
    assert accept(api, one).status_code == 200
    assert "The id 2 was taken" in accept(api, other).text
    assert exported(api) == [row(1), row(2)]


def test_limits_are_refused_with_their_size(api, user, monkeypatch):
    imported(user, [row(1), row(2)])
    monkeypatch.setattr(imports, "MAX_SAMPLES", 3)
    monkeypatch.setattr(imports, "MAX_PREVIEWS", 1)

    assert "at most 3 samples, and this makes 4" in preview(api, [row(3), row(4)]).text
    assert "1 to 60 letters" in preview(api, [row(3)], dataset="a@b").text
    assert preview(api, [row(3)]).status_code == 201
    assert "imports waiting" in preview(api, [row(4)]).text


def test_a_preview_is_its_author_s_to_finish_and_expires(api, member_api):
    batch = preview(api, [row(1)]).json()
    assert accept(member_api, batch).status_code == 403
    assert member_api.delete(f"/api/v1/imports/{batch['id']}/").status_code == 403

    Batch.objects.update(created_at=timezone.now() - timedelta(hours=imports.PREVIEW_HOURS, minutes=1))
    fresh = preview(api, [row(2)], dataset="other").json()
    assert list(Sample.with_staged.values_list("key", flat=True)) == ["2"]

    assert api.delete(f"/api/v1/imports/{fresh['id']}/").status_code == 204
    assert not Dataset.objects.exists()


def test_unknown_steps_are_listed_and_mapped(api):
    path = ["chop", "make_parts", "dance", "craft_wooden_pickaxe"]
    batch = preview(api, [row(1, path), row(2, ["chop"]), row(3)]).json()
    assert {step["name"]: step["count"] for step in batch["unknown_steps"]} == {
        "chop": 2,
        "make_parts": 1,
        "dance": 1,
    }
    assert "No skill is named" in accept(api, batch, mapping={"chop": ["harvest_wod"]}).text

    accept(api, batch, mapping={"chop": WOODEN[:1], "make_parts": WOODEN[1:3], "dance": []})

    assert [each["reasoning_path"] for each in exported(api)] == [WOODEN, WOODEN[:1], WOODEN]
    assert (sample(1).works, sample(1).changes.get().action, sample(3).source) == (
        1,
        "mapped steps",
        "original",
    )


def test_the_mapping_page_keeps_what_was_typed_and_changes_nothing_on_an_error(pages, user):
    dataset = imported(user, [row(1, ["chop"]), row(2, ["chop"] * 150)])
    form = {"revision": dataset.revision, "name": ["chop"], "skills": ["harvest_wood, idle"]}

    refused = pages.post("/datasets/paths/mapping/", form).text
    assert "Sample 2: Mapped, it would have more than 200 steps" in refused
    assert 'value="harvest_wood, idle"' in refused
    assert sample(1).record["reasoning_path"] == ["chop"]

    assert (
        "Mapped steps in 2 samples"
        in pages.post("/datasets/paths/mapping/", form | {"skills": ["-"]}, follow=True).text
    )


def test_only_an_unpublished_dataset_is_deleted_and_only_by_its_owner(api, member_api, user):
    imported(user, [row(1)])
    publishing.publish(user, imported(user, [row(1)], "kept"))

    assert member_api.delete("/api/v1/datasets/paths/").status_code == 403
    assert "has a published version" in api.delete("/api/v1/datasets/kept/").text
    assert api.delete("/api/v1/datasets/paths/").status_code == 204
    assert [each.dataset.name for each in Sample.with_staged.all()] == ["kept"]


def test_a_fresh_install_gets_the_starter_once_and_without_the_checker(
    db, monkeypatch, django_assert_num_queries
):
    monkeypatch.delattr("mineyard.planning.checking.check_sample")
    starter.prepare()
    with django_assert_num_queries(2):
        starter.prepare()

    summary = Dataset.objects.get().versions.get().summary
    assert [len(summary["outcomes"][kind]) for kind in ("biome", "structure", "task")] == [16, 12, 13]
    assert summary["executable"] == summary["samples"] == Sample.objects.count()


def test_an_upgrade_of_the_checker_renews_the_findings(user):
    imported(user, [row(1, NO_TABLE), row(2, STONE, "obtain_stone_pickaxe")])
    Dataset.objects.update(checker=0)
    Sample.objects.update(works=0.5, codes="|old|")

    starter.prepare()

    assert (sample(1).works, sample(2).works, sample(2).codes) == (0, 1, "|")
    assert not sample(1).changes.exists()


def test_the_reference_dataset_imports_whole_and_exports_equal(api, user, shared_data):
    file = shared_data / "hrl/dataset_final.json"
    dataset = imported(user, file.read_bytes())
    verdicts = check_dataset(read_dataset(file))

    assert exported(api) == json.loads(file.read_text())
    summary = summaries.of_dataset(dataset)
    assert summary["executable"] == sum(verdict.chance > 0 for verdict in verdicts)
    codes = [{finding.code for finding in verdict.findings} for verdict in verdicts]
    assert summary["findings"] == {code: sum(code in each for each in codes) for code in set().union(*codes)}


def test_the_reference_s_first_paths_import_with_their_unknown_steps(api, shared_data):
    batch = preview(api, (shared_data / "hrl/reasoning_paths.json").read_bytes()).json()
    suggested = {step["name"]: step["suggestion"] for step in batch["unknown_steps"]}

    assert batch["summary"]["findings"]["unknown_step"] > 0
    assert accept(api, batch, mapping=suggested).json()["samples"] == 105
    assert api.get("/api/v1/samples/?finding=unknown_step").json()["count"] == 0


def test_an_import_into_a_deleted_dataset_is_refused(user):
    dataset = imported(user, [row(1)])
    batch = imports.preview_file(user, file_of([row(2)]))
    imports.delete_dataset(user, dataset)
    with pytest.raises(RefusedError, match="deleted"):
        imports.accept(batch)
