import errno
import os
import stat

import pytest

from mineyard._util.saving import check_writable, write_text
from mineyard.errors import InputError, PlatformError


def test_a_file_is_on_the_disk_before_it_gets_its_name_and_its_name_after(tmp_path, monkeypatch):
    path, synced, fsync = tmp_path / "result.json", [], os.fsync

    def noting(descriptor):
        found = os.fstat(descriptor)
        synced.append(("folder" if stat.S_ISDIR(found.st_mode) else found.st_size, path.exists()))
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", noting)
    write_text(["a\r\n", "é"], path)
    assert (synced, path.read_bytes()) == ([(5, False), ("folder", True)], "a\r\né".encode())


def test_a_full_disk_keeps_the_old_file_and_is_not_the_user_s_fault(tmp_path):
    def filling():
        yield "new"
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    (path := tmp_path / "result.json").write_text("old")
    with pytest.raises(PlatformError, match=r"result\.json: It cannot be written: No space left"):
        write_text(filling(), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_link_is_written_through(tmp_path):
    (link := tmp_path / "link").symlink_to(tmp_path / "real")
    write_text(["new"], link)
    assert (link.is_symlink(), (tmp_path / "real").read_text()) == (True, "new")


@pytest.mark.parametrize("attempt", [check_writable, lambda path: write_text([], path)])
@pytest.mark.parametrize(
    ("name", "cause"), [("pipe", "no ordinary file"), ("pipe/a", "Not a directory"), ("", "Is a directory")]
)
def test_what_can_hold_no_file_is_refused(tmp_path, attempt, name, cause):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match=cause):
        attempt(tmp_path / name)
    assert (tmp_path / "pipe").is_fifo()
