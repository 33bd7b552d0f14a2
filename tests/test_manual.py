"""Every example in the manual and every tutorial runs, and nothing generated is out of date."""

import re
import runpy
from pathlib import Path

import jupytext
import nbformat
import pytest
from nbclient import NotebookClient

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TUTORIALS = sorted((ROOT / "tutorials").glob("*.py"))


def examples(page):
    return "\n".join(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL))


def require_data_for(code, request):
    if "datasets.load" in code or "ERPSTAT_DATA" in code:
        request.getfixturevalue("data_dir")


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch, request):
    require_data_for(examples(page), request)
    monkeypatch.chdir(tmp_path)
    exec(compile(examples(page), page.name, "exec"), {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_api_reference_is_current():
    reference = runpy.run_path(str(ROOT / "docs" / "make_api.py"))["reference"]
    assert (ROOT / "docs" / "api.md").read_text("utf-8") == reference(), "run docs/make_api.py"


@pytest.mark.parametrize("script", TUTORIALS, ids=lambda script: script.stem)
def test_tutorial_matches_its_script_and_runs(script, tmp_path, monkeypatch, request):
    notebook = nbformat.read(script.with_suffix(".ipynb"), as_version=4)
    cells = notebook.cells
    assert [cell.source for cell in cells] == [cell.source for cell in jupytext.read(script).cells]
    assert not any(cell.get("outputs") for cell in cells)
    require_data_for(script.read_text("utf-8"), request)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    NotebookClient(
        notebook, kernel_name="python3", resources={"metadata": {"path": tmp_path}}
    ).execute()
