from collections import Counter
from dataclasses import replace

import pytest

from mineyard._util.jsonfiles import FileError
from mineyard.datasets.splits import PARTS, Split, fold_parts, make_split, parse_split, stratified_split
from mineyard.datasets.versions import content_hash, diff_samples, diff_steps
from mineyard.datasets.vocabulary import TASKS
from mineyard.planning.findings import cross_findings
from tests.support.samples import sample

SAMPLES = [sample(task=TASKS[n % 4], y_level=n, id=n) for n in range(200)]


def test_a_split_is_stratified_seeded_and_blind_to_order():
    split = stratified_split(SAMPLES, seed=3)
    assert sorted(split.train + split.val + split.test) == list(range(200))
    assert set(Counter(held.task for held in split.part(SAMPLES, "test")).values()) == {5}
    assert stratified_split(SAMPLES[::-1], seed=3).test == split.test[::-1]
    assert stratified_split(SAMPLES, seed=4).test != split.test
    assert stratified_split(SAMPLES, val=0).val == []


def parts_of(split):
    return {id_: part for part in PARTS for id_ in getattr(split, part)}


def test_a_question_s_part_depends_on_it_and_the_seed_alone():
    whole = parts_of(make_split(SAMPLES, seed=3))
    for one in SAMPLES:
        alone = replace(one, id="alone", reasoning_path=("idle",))
        assert parts_of(make_split([alone], seed=3)) == {"alone": whole[one.id]}
    assert parts_of(make_split(SAMPLES, seed=4)) != whole
    assert make_split(SAMPLES, seed=3, val=0.3).test == make_split(SAMPLES, seed=3).test
    assert make_split(SAMPLES, val=0, test=0).train == list(range(200))


def test_the_shares_of_a_large_split_are_those_asked_for():
    split = make_split([sample(inventory={"dirt": n}, id=n) for n in range(10_000)], val=0.05, test=0.2)
    assert [len(split.val) / 10_000, len(split.test) / 10_000] == pytest.approx([0.05, 0.2], abs=0.012)


def test_samples_with_one_question_never_leak():
    twins = [replace(one, id=f"twin {one.id}", reasoning_path=("idle",)) for one in SAMPLES]
    folds = fold_parts(SAMPLES + twins, 5)
    assert Counter(one.id for fold in folds for one in fold) == Counter(s.id for s in SAMPLES + twins)
    assert [len({one.query for one in fold}) for fold in folds] == [40] * 5
    assert list(cross_findings(SAMPLES + twins, stratified_split(SAMPLES + twins))) == []


def test_new_questions_are_dealt_around_those_that_are_kept():
    first = stratified_split(SAMPLES[:100])
    kept = {one.query: part for part in PARTS for one in first.part(SAMPLES, part)}
    grown = stratified_split(SAMPLES, kept=kept)
    assert all(first.ids(part) < grown.ids(part) for part in PARTS)
    assert set(Counter(held.task for held in grown.part(SAMPLES, "test")).values()) == {5}


def test_duplicates_and_leaks_are_found():
    samples = [
        sample("mine_iron", id=1),
        sample("mine_iron_ore", id=2, health=20.0, reasoning_text="Other words."),
        sample("idle", id=3),
        sample(id=4, y_level=5),
        sample(id="4", y_level=6),
    ]
    found = cross_findings(samples, Split(train=[2, 4], val=[4], test=[3]))
    assert sorted((index, finding.code) for index, finding in found) == [
        *((1, "duplicate"), (2, "leak"), (3, "leak"), (4, "duplicate_id"), (4, "leak"))
    ]


def test_a_split_file_names_only_samples_that_exist():
    split = parse_split(b'{"Train": [1.0, "2"], "validation": [3], "test": null}', "s.json", SAMPLES)
    assert [[one.id for one in split.part(SAMPLES, part)] for part in PARTS] == [[1, 2], [3], []]
    with pytest.raises(FileError, match="test: The dataset has no id 999, nor 1 more"):
        parse_split(b'{"test": [1, 999, 1000]}', "s.json", SAMPLES)


def test_the_hash_follows_the_content_alone():
    one, other = sample(inventory={"coal": 1, "dirt": 2}, health=20), sample(id=2)
    same = replace(one, inventory={"dirt": 2, "coal": 1}, health=20.0)
    assert content_hash([one, other]) == content_hash([other, same])
    changed = [[one], [one, other, other], [one, replace(other, extra={"note": None})]]
    assert len({content_hash(samples) for samples in ([one, other], *changed)}) == 4


def test_a_diff_names_the_samples_and_fields():
    old = [sample(id=1), sample(id=2, extra={"seen": 1}), sample(id=3), sample(id=5)]
    new = [sample(id=4), sample(id=2, extra={"seen": True}), sample("idle", id=1, health=3), sample(id=5)]
    changes = diff_samples(old, new)
    assert (changes.added, changes.removed) == ([4], [3])
    assert changes.changed == {1: ["reasoning_path", "health"], 2: ["seen"]}


def test_a_diff_of_steps_is_a_shortest_one():
    edits = diff_steps("xyabc", "abxcxy")
    assert "".join(step for op, step in edits if op != "add") == "xyabc"
    assert "".join(step for op, step in edits if op != "remove") == "abxcxy"
    assert [step for op, step in edits if op == "keep"] == [*"abc"]
