"""Write the typed keywords of the public functions from the declarations of their options.

Editors and mypy read source and run nothing, so they need the keywords spelled out.
"""

import subprocess
import sys
from pathlib import Path

from levelrank.options import functions
from levelrank.options.kinds import typed_as

TARGET = Path(__file__).parent.parent / "engine" / "levelrank" / "api" / "keywords.py"
HEADER = '''"""The keywords of the public functions. `make keywords` writes this file."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from typing import TypedDict

from levelrank.options.kinds import TableSource
'''


def source() -> str:
    declared = {
        name.title().replace("_", "") + "Keywords": {
            entry.name: typed_as(entry.type) for entry in keywords.declared
        }
        for name, keywords in vars(functions).items()
        if isinstance(keywords, functions.Keywords)
    }
    classes, written = [], {}
    for name, types in sorted(declared.items(), key=lambda item: len(item[1])):
        within = [other for other in written if written[other].items() <= types.items()]
        base = within[-1] if within else "TypedDict"
        lines = [f"{key}: {types[key]} | None" for key in types if key not in written.get(base, ())]
        body = "".join(f"    {line}\n" for line in lines or ["pass"])
        classes.append(f"\n\nclass {name}({base}, total=False):\n{body}")
        written[name] = types
    text = HEADER + "".join(classes)
    for tidy in (["check", "--fix-only"], ["format"]):
        command = [Path(sys.executable).with_name("ruff"), *tidy, "-q", "--stdin-filename", TARGET]
        text = subprocess.check_output(command, input=text, text=True)
    return text


if __name__ == "__main__":
    TARGET.write_text(source())
