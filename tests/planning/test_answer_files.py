import json

import pytest

from mineyard._util.jsonfiles import FileError
from mineyard.planning.answers import parse_answers

ROWS = [
    {"sample_id": 72, "model": "a", "response": "1. Chop wood\n2. Dig, then smelt"},
    {"sample_id": 72, "model": "b", "response": ""},
    {"sample_id": "x", "model": "b", "plan": ["harvest_wood", "mine_stone"], "unmatched": 2},
]


def lines(rows):
    return "\n".join(map(json.dumps, rows))


@pytest.mark.parametrize(
    "text",
    [
        lines({key.replace("_", " ").title(): value for key, value in row.items()} for row in ROWS),
        lines({"condition": None, "prompt": None, "unmatched": None, "text": None} | row for row in ROWS),
        json.dumps({"answers": ROWS}),
        "Run of May\n\nSample ID;Model;Response;Plan;Unmatched\n"
        '7.2E+01;a;"1. Chop wood\n2. Dig, then smelt";;\n'
        "72;b;;;\nx;b;;harvest_wood, mine_stone;2,0\n",
    ],
    ids=["capitals", "nulls", "wrapped", "table"],
)
def test_each_way_to_save_answers_gives_the_same(text):
    answers = parse_answers(text.encode(), "answers.txt")
    assert answers == parse_answers(lines(ROWS).encode(), "answers.jsonl")
    assert [(one.sample_id, one.model) for one in answers] == [(72, "a"), (72, "b"), ("x", "b")]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (
            '{"id": 1, "text": "a", "model_name": "m"}',
            '"model_name" is not a known field, and resembles model',
        ),
        ("id,text,conditon\n1,a,b", '"conditon" is not a known field, and resembles condition'),
        ('{"id": 1, "text": "a", "model": "m", "Model": "n"}', "model: It is given twice"),
        ('id,text\n1,"a\n2,b\n3,"c"', "line 2: A quotation mark is never closed"),
        ("```csv\nid,text\n1,a\n```", "row 4: Not a valid table .it has a Markdown code fence"),
        ("id,model,text\n1,llama,a\n2,Llama,b", '"Llama" and "llama" are nearly one name'),
        ("id,model\n1,m", "no row is a header with sample_id and raw_response"),
    ],
)
def test_what_would_pool_or_lose_answers_is_refused(text, problem):
    with pytest.raises(FileError, match=problem):
        parse_answers(text.encode(), "answers.txt")


def test_a_key_beside_the_one_that_it_resembles_is_named(caplog):
    [answer] = parse_answers(b'{"id": 1, "text": "a", "model": "m", "models": "n"}', "a.json")
    assert (answer.model, caplog.messages) == ("m", ['a.json: "models" was passed over, and model was read.'])


def test_typographic_spaces_and_apostrophes_change_no_plan():
    plain = "1. Chop wood\n2. Don't mine iron\n3. Craft a crafting table"
    typeset = plain.replace(" ", "\xa0").replace("'", "\u2019")
    rows = [{"id": 1, "text": plain}, {"id": 2, "text": typeset}]
    plans = [answer.proposal().plan for answer in parse_answers(lines(rows).encode(), "a.jsonl")]
    assert plans == [("harvest_wood", "craft_crafting_table")] * 2
