"""The manual is true: its examples run, page by page, in a copy of the example city, and its links lead somewhere."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

import kgstem
from kgstem.cli import build_app
from kgstem.options import TAKEN_BY
from kgstem.vocabulary import SAME_AS
from tests.support import commands_page
from tests.support.programs import need_program

ROOT = Path(__file__).parents[1]
MANUAL = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
WALKTHROUGH = ROOT / "docs" / "walkthrough.md"
SERVERS = {"localhost:8890": "virtuoso", "localhost:7878": "oxigraph"}
"""The addresses that the manual uses, and the fixtures that stand in for them."""
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
SET_UP = re.compile(r"^(?:\./run|pip|pipx|uv|git|cd) .*\n", re.MULTILINE)


def examples(page):
    return [(language, code) for language, code in BLOCK.findall(page.read_text()) if language in ("sh", "python")]


@pytest.fixture
def follow(request, cli, tmp_path, monkeypatch):
    """Run a page's examples. `kgstem` runs in this process, since starting it takes longer than most examples."""
    monkeypatch.chdir(shutil.copytree(ROOT / "gold", tmp_path / "gold"))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def shell(script):
        for part in re.split(r"^((?:kgstem|export) .*)$", SET_UP.sub("", script.replace("\\\n", "")), flags=re.M):
            if part.startswith("kgstem "):
                outcome = cli(*shlex.split(part, comments=True)[1:])
                assert outcome.code == 0, f"{part}\n{outcome.out}{outcome.err}"
                yield outcome.out + outcome.err
            elif part.startswith("export "):
                for assignment in shlex.split(part)[1:]:
                    monkeypatch.setenv(*assignment.split("=", 1))
            elif part.strip():
                yield subprocess.check_output(["sh", "-euc", part], text=True)

    def run(page):
        names, printed = {}, ""
        for language, code in examples(page):
            for address, fixture in SERVERS.items():
                if address in code:
                    code = code.replace(address, request.getfixturevalue(fixture).url.split("/")[2])
            assert "localhost" not in code, "No test server stands in for this address."
            if language == "sh":
                printed += "".join(shell(code))
            else:
                exec(compile(code, f"an example in {page.name}", "exec"), names)
        return printed

    return run


@pytest.mark.parametrize("page", [p for p in MANUAL if examples(p) and p != WALKTHROUGH], ids=lambda page: page.name)
def test_the_examples_run(page, follow):
    follow(page)


def test_the_walkthrough_does_what_it_says(follow, virtuoso, oxigraph):
    need_program("curl")
    printed = follow(WALKTHROUGH)

    published = virtuoso.triples("http://valmora.example/clean")
    entity = {record: own for own, predicate, record in published if predicate == SAME_AS}
    assert entity["http://tourism.example/place/valmora-opera-house"] == entity["http://blog.example/opera"]
    assert entity["http://guide.example/spot/1"] == entity["http://tourism.example/place/valmora-maritime-museum"]
    assert entity["http://council.example/event/E01"] == entity["http://tourism.example/event/tosca-0605"]
    assert " 0 new, " in printed

    assert "http://tickets.example/venue/v1" in Path("venue-links.ttl").read_text()
    assert "urn:kgstem:source,venues.csv" in printed
    assert oxigraph.select("SELECT DISTINCT ?g { GRAPH ?g { ?s ?p ?o } }") == [("http://valmora.example/data/tourism",)]


def test_commands_that_are_only_shown_can_be_parsed():
    commands = get_command(build_app()).commands
    shown = [line for page in MANUAL for line in re.findall(r"^\$ kgstem (.*)", page.read_text(), re.MULTILINE)]
    assert shown
    for name, *arguments in (shlex.split(line, comments=True) for line in shown):
        commands[name].make_context(name, arguments)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_relative_links_resolve():
    broken = []
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text())):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert not broken, "\n".join(broken)


def test_the_commands_page_is_in_step():
    assert commands_page.PAGE.read_text() == commands_page.expected_page(), "Run python -m tests.support.commands_page"


def test_the_python_page_names_the_whole_api():
    methods = [name for name in vars(kgstem.LinkSet) if not name.startswith("_")]
    page = (ROOT / "docs" / "python.md").read_text()
    names = [*kgstem.__all__, *methods, *TAKEN_BY["link"]]
    assert [name for name in names if not re.search(rf"`{name}[`(]", page)] == []
