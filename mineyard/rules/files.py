import json
from functools import cache
from pathlib import Path
from typing import Any


@cache
def read_rules(name: str) -> Any:
    """Parses `data/NAME.json`. All callers share the result, so none may change it."""
    return json.loads((Path(__file__).parent / "data" / f"{name}.json").read_text(encoding="utf-8"))
