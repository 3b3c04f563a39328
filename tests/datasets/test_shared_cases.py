"""The files of `shared/cases/files`, each with its right result."""

import pytest

from mineyard.datasets.files import read_dataset
from mineyard.planning.answers import read_answers
from mineyard.tasks import parse_task, read_task


@pytest.fixture
def cases(shared_data):
    if not (folder := shared_data.parent / "cases/files").is_dir():
        pytest.skip("There is no ../shared/cases/files.")
    return folder


@pytest.mark.parametrize(
    ("name", "problem"),
    [
        ("unclosed-quote.csv", "line 2: A quotation mark is never closed"),
        ("near-miss-header.csv", '"structures" is not a known field, and resembles nearby_structures'),
    ],
)
def test_an_ambiguous_dataset_is_refused(mineyard, cases, name, problem):
    done = mineyard("dataset check", cases / name)
    assert (done.code, done.out) == (2, "")
    assert problem in done.err


def test_the_others_read_like_their_clean_files(cases):
    assert read_dataset(cases / "windows-1251.csv")[0].reasoning_text == "Добыть дерево"
    assert [answer.model for answer in read_answers(cases / "answers-capital-key.jsonl")] == ["a", "b"]
    [answer] = read_answers(cases / "answers.csv")
    assert (answer.sample_id, answer.model, answer.raw_response) == (1, "m", "Chop wood")
    clean = {"id": "torches", "goal": "Hold 4 torches.", "success": {"inventory": {"torch": 4}}}
    assert read_task(cases / "torches.yaml") == parse_task(clean, "clean")
