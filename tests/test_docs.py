"""Keeps the manual true: its links, the options and files that it names, and its map of the sources."""

import re
import subprocess
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
SOURCES = ROOT / "src" / "whimbrel"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
OPTION = r"(?<![\w-])--[a-z][a-z0-9-]*"

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@cache
def help_of(*command):
    return subprocess.check_output([ROOT / "build/bin/whimbrel", *command, "--help"], text=True)


def commands():
    return re.findall(r"^  ([a-z]+)  ", help_of().split("SUBCOMMANDS")[1], re.MULTILINE)


def options_of(command):
    return set(re.findall(OPTION, help_of(command).split("Example:")[0]))


def prose_of(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    links = (link.partition("#") for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose_of(page)))
    return [((page.parent / file).resolve() if file else page, anchor) for file, _, anchor in links]


def unknown_options(text):
    """Those of each command line in the text that its command lacks."""
    begins = r"(?:\./run |\./run onboard |whimbrel |`)"
    lines = re.findall(rf"{begins}({'|'.join(commands())}) ([^`\n#&;|]*)", text.replace("\\\n", " "))
    return [
        f"{command} {option}"
        for command, rest in lines
        for option in re.findall(OPTION, rest)
        if option not in options_of(command)
    ]


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in links_of(page):
        assert target.exists()
        assert not anchor or anchor in anchors_of(target), f"{target.name}#{anchor}"


def test_the_readme_lists_every_page():
    assert set(PAGES[1:]) <= {target for target, _ in links_of(PAGES[0])}


@each_page
def test_named_options_exist(page):
    assert not unknown_options(page.read_text())
    scripts = "".join(script.read_text() for script in ROOT.glob("benchmarks/*.py"))
    known = set(re.findall(OPTION, help_of() + scripts)).union(*map(options_of, commands()))
    assert not set(re.findall(rf"`({OPTION})", prose_of(page))) - known


@each_page
def test_named_files_exist(page):
    folders = "benchmarks|examples|gazebo|missions|models|recipes|scripts|tests|tools|vehicles"
    paths = re.findall(
        rf"(?<![\w/.-])((?:{folders})/[a-z0-9_./-]*[a-z0-9])(?![\w/-]*[A-Z*])", page.read_text()
    )
    assert not [path for path in paths if not (ROOT / path).exists()]
    code = re.findall(r"`(?:whimbrel/)?([a-z_/]+\.(?:h|cc))`", page.read_text())
    assert not [path for path in code if not any(ROOT.glob(f"[st]*/**/{path}"))]


def test_every_command_is_listed_and_has_a_true_example():
    assert len(commands()) >= 12
    for command in commands():
        assert f"`{command}" in (ROOT / "docs/commands.md").read_text()
        example = " ".join(help_of(command).split("Example:")[1].split())
        assert example.startswith(f"whimbrel {command}") and not unknown_options(example)
        assert {"--json", "--threads"} <= options_of(command)


def test_folders_use_only_what_the_architecture_allows():
    rows = re.findall(
        r"^\| `(\w+)/` \|.*\|(.*)\|$", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE
    )
    direct = {folder: re.findall(r"`(\w+)`", used) for folder, used in rows}
    assert set(direct) == {folder.name for folder in SOURCES.iterdir()}

    def allowed(folder):
        return {folder}.union(*map(allowed, direct[folder]))

    for source in [*SOURCES.glob("**/*.h"), *SOURCES.glob("**/*.cc")]:
        used = set(re.findall(r'#include "whimbrel/(\w+)/', source.read_text()))
        assert used <= allowed(source.relative_to(SOURCES).parts[0]), source
    assert not allowed("flight") & {"world", "sim", "lab"}
