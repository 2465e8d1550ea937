"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest
from support import DEMO, ROOT, tenor

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = [
    pytest.param(
        kind,
        code,
        id=f"{page.name}-{number}",
        marks=[pytest.mark.extended] * ("transcribe" in code),
    )
    for page in PAGES
    for number, (kind, code) in enumerate(
        re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)
    )
    if kind == "python" or code.startswith("tenor ")
]


@pytest.mark.parametrize(("kind", "code"), EXAMPLES)
def test_an_example_runs(kind, code, tmp_path):
    shutil.copy(DEMO / "story-01.opus", tmp_path / "talk.opus")
    if kind == "python":
        assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path)
    else:
        for line in code.replace("\\\n", "").splitlines():
            assert tenor(*shlex.split(line, comments=True)[1:], cwd=tmp_path).stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
