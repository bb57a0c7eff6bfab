"""Run this to write the JSON Schema and the docs' reference again, after changing a key."""

import json
from pathlib import Path

from cuewise.task.schema import TASK

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs/tasks.md"
SCHEMA = ROOT / "src/cuewise/tasks/task.schema.json"
MARK = "<!-- Written by tests/task/reference.py from here on. -->\n"


def records(schema):
    """Find every fixed set of keys, outermost first."""
    found, queue = {}, [schema]
    for part in queue:
        if "properties" in part:
            found.setdefault(part["title"], part)
        inner = [part.get("items"), part.get("additionalProperties"), *part.get("anyOf", ())]
        queue += [each for each in (*part.get("properties", {}).values(), *inner) if each]
    return found


def row(key, kind, required):
    words = [f"`{value}`" for value in kind.get("enum", ()) if True not in kind["enum"]]
    values = f" One of {', '.join(words)}." if words else ""
    if "ms|s" in kind.get("pattern", ""):
        values = " A time with its unit: `500 ms`, `16 s` or `2 min`."
    default = f"`{json.dumps(kind['default']).strip(chr(34))}`" if "default" in kind else ""
    return f"| `{key}` | {kind['description']}{values} | {'required' if required else default} |"


def page():
    lines = [PAGE.read_text("utf-8").partition(MARK)[0] + MARK.rstrip()]
    for title, record in records(TASK.json).items():
        lines += ["", f"### Keys of {title}", "", "| Key | Meaning | Default |", "|---|---|---|"]
        lines += [row(k, kind, k in record["required"]) for k, kind in record["properties"].items()]
    return "\n".join(lines) + "\n"


def schema():
    whole = {"$schema": "http://json-schema.org/draft-07/schema#", **TASK.json}
    return json.dumps(whole, separators=(",", ":")) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
    SCHEMA.write_text(schema(), "utf-8")
