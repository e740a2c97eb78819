"""Runs the manual's Python examples: a page's blocks in order, in one namespace."""

import re
from pathlib import Path

import pytest

from docs import make_parameters, make_status_codes

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
NEEDS_NODES = re.compile(r"robotic_arm_ik\.ros\b")  # such pages run in test/ros
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def examples(page):
    """Each block, padded so that a traceback gives its line in the page."""
    text = page.read_text("utf-8")
    return ["\n" * text.count("\n", 0, block.start(1)) + block[1] for block in BLOCK.finditer(text)]


RUNNABLE = [p for p in PAGES if examples(p) and not any(map(NEEDS_NODES.search, examples(p)))]


@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for example in examples(page):
        exec(compile(example, str(page), "exec"), names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\(([^):#]+)[)#]", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("maker", [make_parameters, make_status_codes], ids=lambda m: m.PAGE.name)
def test_a_generated_page_is_up_to_date(maker):
    assert maker.PAGE.read_text("utf-8") == maker.page(), f"run python -m {maker.__name__}"


def test_the_stated_limits_are_those_in_the_code():
    text = (ROOT / "docs" / "limits.md").read_text("utf-8")
    rows = re.findall(r"\| ([\d,e]+)[ a-z/]* \| `([\w.]+)\.(\w+)` \|", text)
    assert len(rows) == text.count("MAX_")
    for figure, module, name in rows:
        source = ROOT.joinpath("robotic_arm_ik", *module.split(".")).with_suffix(".py")
        (value,) = re.findall(rf"^{name} = ([\d_.e]+)", source.read_text("utf-8"), re.MULTILINE)
        assert float(value) == float(figure.replace(",", "")), name
