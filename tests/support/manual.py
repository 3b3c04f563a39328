"""The manual's pages, and the examples in them."""

import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(DOCS.rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def commands(page):
    """The words after `mineyard` in each line of the shell examples."""
    for line in "".join(blocks(page, "sh")).replace("\\\n", "").splitlines():
        if found := re.match(r"(?:\w+=[^$\s]+ )*(?:\.venv/bin/)?mineyard (.*)", line):
            yield shlex.split(found[1], comments=True)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def save_modules(page, folder):
    """Writes each Python example whose first line is a comment with its file name."""
    for source in blocks(page, "python"):
        if named := re.match(r"# (\w+\.py)\n", source):
            (folder / named[1]).write_text(source)
