import csv
import io
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mineyard._util.decoding import decode
from mineyard._util.formulas import escape_formulas
from mineyard._util.jsonfiles import FileError
from mineyard.datasets import files, formats
from mineyard.datasets.files import (
    FORMATS,
    export,
    parse_dataset,
    parse_with_notes,
    read_dataset,
    write_dataset,
)
from mineyard.datasets.rows import field_named, parse_sample
from mineyard.datasets.samples import Sample

EXPECTED = Sample(
    id=7,
    biome="dark_forest",
    nearby_structures=("ruined_portal", "dungeon"),
    y_level=-12,
    task="obtain_gold",
    reasoning_path=("harvest_wood", "mine_iron_ore"),
    reasoning_text="Café, “then” dig",
    context_matters=True,
    inventory={"oak_log": 3, "coal": 12},
)
HEADER = ["id", "biome", "nearby_structures", "y_level", "task", "reasoning_path"]
HEADER += ["reasoning_text", "context_matters", "inventory"]
CELLS = ["7", "dark_forest", "ruined_portal|dungeon", "-12", "obtain_gold", "harvest_wood|mine_iron_ore"]
CELLS += ["Café, “then” dig", "true", "oak_log:3|coal:12"]


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def written(samples, file_format):
    return "".join(export(samples, file_format)).encode()


def problems(content, name="data.csv"):
    with pytest.raises(FileError) as raised:
        parse_dataset(content if isinstance(content, bytes) else content.encode(), name)
    return raised.value.problems


awkward = st.sampled_from(
    [
        "",
        " ",
        "=1+1",
        "'=1",
        "''",
        "'tis",
        "+x",
        "-5",
        "@a",
        "\t=x",
        "12",
        "12.0",
        "007",
        "null",
        "[1]",
        "a\r\nb",
        "a;=1+1",
        "a;'=1",
        "a\n- b\n\n'-c",
        '"=1',
        "7.00",
        "7.2E+01",
    ]
)
texts = awkward | st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\x00"), max_size=8)
values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**63), 2**63 - 1)
    | st.floats(allow_nan=False, allow_infinity=False)
    | texts,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(texts, inner, max_size=2),
    max_leaves=3,
)
known = st.fixed_dictionaries(
    {
        "id": st.integers(-99, 99) | texts.filter(str.strip),
        "task": texts,
        "reasoning_path": st.lists(texts, max_size=3),
    },
    optional={
        "biome": st.none() | texts,
        "nearby_structures": st.none() | st.lists(texts, max_size=2),
        "y_level": st.none() | st.integers(-64, 319),
        "reasoning_text": st.none() | texts,
        "context_matters": st.none() | st.booleans(),
        "inventory": st.none()
        | st.dictionaries(st.sampled_from(["coal", "item", "count"]), st.integers(-1, 99)),
        "health": st.none() | st.integers(0, 20) | st.floats(0, 20),
        "source": st.none() | texts,
    },
)
unknown = st.dictionaries(texts.filter(lambda key: field_named(key) is None), values, max_size=3)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(known, unknown), min_size=1, max_size=3))
def test_every_format_gives_back_what_it_was_given_and_no_cell_is_a_formula(rows):
    samples = [parse_sample(fields | more) for fields, more in rows]
    exact = json.dumps([sample.to_row() for sample in samples], sort_keys=True)
    for file_format in FORMATS:
        again = parse_dataset(written(samples, file_format), f"data.{file_format}")
        assert json.dumps([sample.to_row() for sample in again], sort_keys=True) == exact
    for row in csv.reader(io.StringIO(written(samples, "csv").decode("utf-8-sig"), newline="")):
        for cell in row:
            assert not re.match(r"\s*[=+@-]", cell) or float(cell) <= 0
            assert not re.search(r"[;\t\r\n]\s*[=+@-]", cell)


@pytest.mark.parametrize("name", ["dataset_final.json", "reasoning_paths.json"])
@pytest.mark.parametrize("file_format", FORMATS)
def test_the_reference_files_come_back_equal(hrl, name, file_format):
    again = parse_dataset(written(read_dataset(hrl / name), file_format), "copy")
    assert json.loads(written(again, "json")) == json.loads((hrl / name).read_bytes())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_a_table_is_read_however_it_was_saved(encoding, delimiter):
    header = [f" {name.replace('_', ' ').title()} " for name in HEADER]
    rows = [["Plans; as of May, 2026"], [], header, [""] * 9, CELLS, [], header]
    reading = parse_with_notes(table(rows, delimiter=delimiter).encode(encoding), "plans.txt")
    assert reading.samples == [EXPECTED]
    assert "row 3" in reading.notes[1]


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("reasoning_path", '["harvest_wood", "mine_iron_ore"]'),
        ("reasoning_path", "['harvest_wood', 'mine_iron_ore']"),
        ("reasoning_path", "[harvest_wood, mine_iron_ore]"),
        ("reasoning_path", "Harvest Wood -> Mine-Iron-Ore"),
        ("reasoning_path", "harvest wood;\nmine iron ore;"),
        ("reasoning_path", "harvest_wood mine_iron_ore"),
        ("reasoning_path", "1. harvest_wood\n2. mine_iron_ore"),
        ("reasoning_path", "1) Harvest wood 2) Mine iron ore"),
        ("reasoning_path", "Step 1: harvest_wood; Step 2: mine_iron_ore"),
        ("nearby_structures", "minecraft:ruined_portal, Dungeon"),
        ("biome", "Minecraft:Dark Forest"),
        ("inventory", '{"minecraft:oak_log": 3, "coal": 12}'),
        ("inventory", "{'Oak Log': 3.0, 'coal': 12}"),
        ("inventory", '[{"item": "oak_log", "count": 3}, {"count": 12, "item": "coal"}]'),
        ("inventory", "3 oak log, 12x coal"),
        ("inventory", "minecraft:oak_log x3; coal = 12"),
        ("y_level", "\u221212.0"),
        ("id", "7.0"),
        ("id", "7.00E+00"),
        ("y_level", "-1.2E+01"),
        ("y_level", "-1,200E+01"),
        ("context_matters", "YES"),
    ],
)
def test_each_way_to_write_a_cell_gives_the_same_sample(field, value):
    cells = dict(zip(HEADER, CELLS, strict=True)) | {field: value}
    assert parse_dataset(table([cells, cells.values()]).encode(), "data.csv") == [EXPECTED]


def test_a_misspelt_step_stays_one_among_the_others():
    text = "task,reasoning_path\na,harvest_wood craft_plank craft_sticks|explore the hills"
    (read,) = parse_dataset(text.encode(), "a.csv")
    assert read.reasoning_path == ("harvest_wood", "craft_plank", "craft_sticks", "explore_the_hills")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((text, "cp1252") for text in ("“Groß”", "“café”…", "don\u2019t", "5 € — señor")),
        ("Срубить дерево", "cp1251"),
        ("Zażółć gęślą jaźń", "cp1250"),
        ("木を切る", "cp932"),
        ("砍树然后做工作台", "gbk"),
        ("é <meta charset=koi8-r> # coding: latin-1", "utf-8"),
    ],
)
def test_the_encoding_is_detected_and_named(text, encoding):
    content = f"id,task,reasoning_path,reasoning_text\n1,obtain_food,harvest_wood,{text}\n".encode(encoding)
    reading = parse_with_notes(content, "a.csv")
    assert reading.samples[0].reasoning_text == text
    assert text in content.decode(re.fullmatch(r"Read as CSV with commas, in (.*)\.", reading.notes[0])[1])


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.text(st.characters(exclude_categories=["Cs", "Cc"]), max_size=12))
def test_utf8_is_never_taken_for_anything_else(text):
    written = json.dumps({"goal": text}, ensure_ascii=False)
    assert decode(written.encode(), "a.json").text == written


def test_a_letter_far_into_a_file_decides_its_encoding():
    text = "task,reasoning_path,reasoning_text\n" + "a,b,plain words\n" * 20_000 + "a,b,“café”\n"
    assert {decode(text.encode(name), "a.csv").text for name in ("utf-8", "cp1252")} == {text}


def test_json_may_be_lines_a_list_or_a_wrapper_whatever_its_name():
    row = json.dumps({key.upper(): value for key, value in EXPECTED.to_row().items()})
    assert parse_dataset(f"\ufeff{row}\r\n\r\n{row}\r\n".encode(), "a.json") == [EXPECTED] * 2
    assert parse_dataset(f"[{row}]".encode("utf-16"), "a.csv") == [EXPECTED]
    wrapped = parse_with_notes(f'{{"by": "us", "samples": [{row}]}}'.encode(), "a.jsonl")
    assert wrapped.samples == [EXPECTED]
    assert '"by"' in wrapped.notes[1]


def test_missing_ids_are_the_lowest_that_are_free():
    text = "id,task,reasoning_path\n,a,b\n1,a,b\n,a,b\n"
    assert [sample.id for sample in parse_dataset(text.encode(), "a.csv")] == [2, 1, 3]


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (
            "id,task,reasoning_path,health\n\n4,a,b,lots",
            'row 3 (id 4), health: Expected a number, not "lots".',
        ),
        ('task,reasoning_path,y_level\na,b,"1,000"', "row 2, y_level: The comma"),
        ("task,reasoning_path\na,", "row 2, reasoning_path: This is required."),
        ("task,reasoning_path\na,b,c", "row 2: It has 3 cells for 2 columns."),
        ('task,reasoning_path\na,b\na,"b\na,b', "line 3: A quotation mark is never closed"),
        ('task,reasoning_path\na,"[""b"", "', "row 2, reasoning_path: The brackets"),
        ('task,reasoning_path,note\na,b,"one\na,b,two\na,b,"three"', "line 2: A quotation mark is never"),
        ('task,reasoning_path,note\na,b,"one\na,b,two\na,b,three"', "line 2: A quotation mark is never"),
        ('task,note,reasoning_path\r\na,"x\r\ny","b\r\na,b,b', "line 3: A quotation mark is never"),
        ('task,reasoning_path,note\na,b,"Go" he said', "line 2: A quotation mark"),
        *(
            (f"task,reasoning_path,{key}\na,b,1", f'"{key}" is not a known field, and resembles {field}.')
            for key, field in [
                ("structures", "nearby_structures"),
                ("biom", "biome"),
                ("Health (hp)", "health"),
                ("Sample ID", "id"),
                ("inventroy", "inventory"),
            ]
        ),
        (
            '[{"task": "a", "reasoning_path": [], "biome": "x"}, {"task": "a", "biomes": "x"}]',
            'sample 2: "biomes" is not a known field, and resembles biome.',
        ),
        ("id,task,reasoning_path\n1.23457E+11,a,b", "row 2, id: A spreadsheet has rounded"),
        (
            '// plans\n[{"task": "a", "reasoning_path": []}]',
            "line 1, column 1: Not valid JSON (it has a comment",
        ),
        (
            '{"task": "a", "reasoning_path": []}\n{"task": "a"} # b',
            "line 2, column 15: Not valid JSON (it has a c",
        ),
        ('Here they are:\n```json\n[{"task": "a", "reasoning_path": []}]\n```', "a Markdown code fence"),
        ("task,Task,reasoning_path\na,a,b", 'row 1: Two columns are headed "task".'),
        ("task,reasoning_path,inventory\na,b,coal:1|Coal:2", 'row 2, inventory: "coal" is given twice.'),
        *(
            (f"task,reasoning_path,inventory\na,b,{cell}", f'row 2, inventory: "{cell}" may be one item or')
            for cell in ("oak_log: 3 stick: 2", "3 coal 2 stick", "coal x3 stick x2", "oak_log stick")
        ),
        ("task,reasoning_path\na,harvest_wood explor", 'reasoning_path: "harvest_wood explor" may be one'),
        ("task,reasoning_path,inventory\na,b,coal: 1.5", "row 2, inventory: Expected"),
        ('task,reasoning_path\na,"[""\\u0000""]"', "U+0000"),
        ("task,reasoning_path\na," + "[" * 5000, "row 2, reasoning_path: The brackets"),
        ("task,reasoning_path\na," + "b|" * 201, "It has 201 entries, and the limit is 200."),
        ("task,steps\na,b", "no row is a header with task and reasoning_path"),
        ("task,reasoning_path\n", "It has no samples."),
        (" \n", "It is empty."),
        ('[{"task": "a", "Task": "b", "reasoning_path": []}]', "sample 1, task: It is given twice"),
        ('[{"task": "a", "reasoning_path": [], "x": NaN}]', "[0].x: A number must be finite."),
        ('{"task": "a", "reasoning_path": []}\n\n{"task": }', "line 3, column 10: Not valid JSON"),
        ("[5]", "sample 1: Expected an object"),
        ('{"format_version": 2, "samples": []}', "Upgrade Mineyard."),
        (b"PK\x03\x04", "no xlsx workbook"),
        ("task,reasoning_path\néé,".encode() + b"\xe9", "Save the file as UTF-8."),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_flaw_is_named_with_its_place(content, problem):
    assert problem in problems(content)[0]


def test_a_column_that_is_not_known_is_kept_and_named(caplog):
    content = b"task,reasoning_path,biome,biomes,rater\na,b,plains,two,Ann"
    assert parse_dataset(content, "a.csv")[0].extra == {"biomes": "two", "rater": "Ann"}
    note = 'These fields are not known, so they are kept but not used: "biomes", "rater".'
    assert (caplog.messages, parse_with_notes(content, "a.csv").notes[-1]) == ([f"a.csv: {note}"], note)


def test_prose_of_several_lines_with_commas_is_one_cell():
    text = 'id,task,reasoning_path,reasoning_text\n1,a,b,"First:\nchop, craft, dig, smelt" \n2,a,b,A 5" gap'
    texts = [sample.reasoning_text for sample in parse_dataset(text.encode(), "a.csv")]
    assert texts == ["First:\nchop, craft, dig, smelt", 'A 5" gap']


def test_a_dataset_and_a_leaderboard_escape_a_cell_alike():
    content = written([parse_sample({"id": 1, "task": "a", "reasoning_path": [], "source": "a;=1+1"})], "csv")
    assert content.decode().split(",")[-1].strip() == escape_formulas("a;=1+1") == "a;'=1+1"


def test_the_limits_hold(monkeypatch):
    assert len(problems("task,reasoning_path\n" + "a,\n" * 500)) == 20
    monkeypatch.setattr(files, "MAX_SAMPLES", 2)
    assert problems("task,reasoning_path\n" + "a,b\n" * 3) == ["It has more than the limit of 2 samples."]
    monkeypatch.setattr(formats, "MAX_BYTES", 2**20)
    assert problems(b" " * (2**20 + 1)) == ["It is larger than the limit of 1 MiB."]


def test_a_write_that_fails_leaves_the_old_file(tmp_path):
    def interrupted():
        yield EXPECTED
        raise KeyboardInterrupt

    write_dataset([EXPECTED] * 2, path := tmp_path / "data.jsonl")
    with pytest.raises(KeyboardInterrupt):
        write_dataset(interrupted(), path)
    assert (list(tmp_path.iterdir()), read_dataset(path)) == ([path], [EXPECTED] * 2)


@pytest.mark.parametrize("count", ["1e999", "-Infinity", "NaN"])
def test_a_count_in_a_cell_that_is_not_finite_is_refused(count):
    content = f'task,reasoning_path,inventory\nobtain_gold,idle,"{{""coal"": {count}}}"'.encode()
    with pytest.raises(FileError, match="row 2, inventory: Expected a whole number"):
        files.parse_dataset(content, "a.csv")
