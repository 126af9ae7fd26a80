"""The manual's examples run, and it names every command and option."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from levelrank_jobs.cli import levelrank as commands
from tests.conftest import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
RUNNERS = {"sh": ["bash", "-e", "-c"], "python": [sys.executable, "-c"]}


def examples(page, language):
    return "\n".join(re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S))


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if any(examples(page, kind) for kind in RUNNERS)],
    ids=lambda page: page.name,
)
def test_examples_run(page, tmp_path):
    for folder in ("examples", "jobs/examples"):
        shutil.copytree(ROOT / "jobs/examples", tmp_path / folder)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for language, runner in RUNNERS.items():
        done = subprocess.run(
            [*runner, examples(page, language)],
            cwd=tmp_path,
            env=os.environ | {"PATH": path},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr


def test_every_command_and_option_is_in_the_manual():
    manual = "".join(page.read_text() for page in PAGES)
    names = {f"levelrank {name}" for name in commands.commands}
    for command in commands.commands.values():
        names |= {part.opts[0] for part in command.params if part.opts[0].startswith("-")}
    assert sorted(name for name in names if name not in manual) == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
