import pickle

import pytest

from mineyard._util.jsonfiles import KIB, FileError, parse_json, quote, read_json, storable


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "utf-32"])
def test_any_unicode_encoding_reads_the_same(encoding):
    content = '{\r\n "goal": "Grab Brötchen ⛏ \\ud83e\\ude93"\r\n}\r\n'.encode(encoding)
    assert parse_json(content, "f", max_bytes=KIB) == {"goal": "Grab Brötchen ⛏ 🪓"}


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (b" \n", "It is empty."),
        (b'{\n"a": 1,\n}', "line 3, column 1: Not valid JSON"),
        (b'{"a": 1 /* one */}', "line 1, column 9: Not valid JSON (it has a comment"),
        (b'```json\n{"a": 1}\n```', "line 1, column 1: Not valid JSON (it has a Markdown code fence"),
        (b"\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03\x03\x00", "It is not text"),
        (b'{"a": [{"b": 1, "b": 2}]}', 'a[0]: The key "b" is given twice.'),
        (b'{"a": NaN}', "a: A number must be finite."),
        (b"[1e999]", "[0]: A number must be finite."),
        (b"[9223372036854775808]", "[0]: The number does not fit in 64 bits."),
        (b"9" * 5000, "A number has too many digits."),
        (b'{"\\ud800": 1}', "Text may not contain the character U+D800."),
        (b"[" * 33 + b"]" * 33, "[0][0][0]: It is nested deeper than the limit of 32 levels."),
        (b"[" * 8000, "It is nested deeper than the limit of 32 levels."),
        (b" " * 9000, "It is larger than the limit of 8 KiB."),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, problem):
    path = tmp_path / "bad.json"
    path.write_bytes(content)
    with pytest.raises(FileError) as caught:
        read_json(path, max_bytes=8 * KIB)
    assert str(caught.value).startswith(f"{path}: {problem}")
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(FileError, match=r"none\.json: It cannot be read: No such file"):
        read_json(tmp_path / "none.json", max_bytes=KIB)
    with pytest.raises(FileError, match="It cannot be read: Is a directory"):
        read_json(tmp_path, max_bytes=KIB)


def test_quoted_text_is_short_and_harmless():
    assert quote("a\x1b[2J\n\x9b") == '"a\\u001b[2J\\n\ufffd"'
    assert len(quote("x" * 10_000)) == 60
    assert storable("a\0\ud800bcdef", 6) == "a\ufffd\ufffdbc…"
