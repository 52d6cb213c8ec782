"""A phrase that a note shares with a README or a script, which one of the newest commits edited there."""

import pytest

from helpers.checking import findings
from helpers.common import source

CLI = 'if verb == "{}":\n    upload(everything)\n'
LOCKS = {"src/locks.py": "sync = make_lock()\n", "src/cart.py": source("cart")}


def swap(repo, note, files, old, new, kept=LOCKS):
    repo.commit({"AGENTS.md": f"{note}\n", **kept, **{path: text.format(old) for path, text in files.items()}})
    repo.commit({path: text.format(new) for path, text in files.items()})


SWAPPED = {
    "count": ("This server has {} tools.", {"README.md": "The server offers {} tools to agents.\n"}, "69", "70"),
    "small count": ("There are {} cache layers.", {"docs/a.md": "Reads pass {} cache layers in turn.\n"}, "3", "4"),
    "version": ("| Runtime | Deno {} |", {"README.md": "Our runtime is Deno {} and Hono.\n"}, "2.7", "2.9"),
    "command": ("Run `quay {}`.", {"README.md": "Upload with `quay {} --all`.\n", "src/run.py": CLI}, "sync", "push"),
}


@pytest.mark.parametrize(("note", "files", "old", "new"), SWAPPED.values(), ids=SWAPPED)
def test_the_same_edit_is_made_in_the_note(repo, cli, note, files, old, new):
    swap(repo, note.format(old), files, old, new)
    assert findings() == {old: ("differs", "likely", new)}
    cli("fix")
    assert repo.read("AGENTS.md") == f"{note.format(new)}\n"


LEFT_ALONE = {
    "only reworded": ("Run `quay sync`.", {"README.md": "Upload with `quay {} --all`.\n"}, "sync", "push"),
    "prose": ("We sync files.", {"README.md": "At night we {} files.\n", "src/run.py": CLI}, "sync", "push"),
    "round number": ("Locks last 5 minutes.", {"README.md": "The build takes {} minutes here.\n"}, "5", "8"),
    "step": ("3. Run the tests", {"README.md": "{}. Run the tests\n"}, "3", "4"),
    "date": ("Written 2026-03-21.", {"README.md": "Last written 2026-03-{} by the team.\n"}, "21", "22"),
    "one caller": ("Run `compose up web`.", {"ci.yml": "run: compose up {} --wait\n"}, "web", "worker"),
    "other subject": ("Wrap messages at 72 characters.", {"README.md": "Cut titles at {} characters.\n"}, "72", "64"),
    "another note": ("This server has 69 tools.", {"web/CLAUDE.md": "The server offers {} tools.\n"}, "69", "70"),
    "private page": (
        "This server has 69 tools.",
        {"team/ann.md": "---\naudience: user:ann\n---\nThe server offers {} tools.\n"},
        "69",
        "70",
    ),
    "changelog": ("This server has 69 tools.", {"CHANGELOG.md": "The server offers {} tools to agents.\n"}, "69", "70"),
    "another program": ("Run `cargo check`.", {"ci.yml": "run: cargo {} --locked --all\n"}, "check", "test"),
}


@pytest.mark.parametrize(("note", "files", "old", "new"), LEFT_ALONE.values(), ids=LEFT_ALONE)
def test_an_edit_that_changes_no_fact_of_the_note_is_no_finding(repo, note, files, old, new):
    swap(repo, note, files, old, new)
    assert findings() == {}


def test_a_phrase_that_the_code_still_has_is_no_finding(repo):
    note, files, old, new = SWAPPED["command"]
    swap(repo, note.format(old), files, old, new, {"deploy.sh": "quay sync --quick\n"})
    assert findings() == {}


@pytest.mark.parametrize(
    ("note", "line", "old", "new"),
    [
        ("Run `mongosh -u root -p example`.", "mongosh -u root -p {} --quiet", "example", "marmalade"),
        (
            "Run `redis-server --requirepass devpass`.",
            "redis-server --requirepass {} --save 60",
            "devpass",
            "marmalade",
        ),
        ("## Staging password\n\nType `unlock winter`.", "door unlock {} --now", "winter", "marmalade"),
        ("Run `seed admin winter21`.", "./seed admin {} --now", "winter21", "Zebra9Moon"),
    ],
)
def test_what_may_be_a_password_is_neither_shown_nor_copied(repo, cli, note, line, old, new):
    swap(repo, note, {"run.sh": f"{line}\n", "README.md": f"Start it with `{line}`.\n"}, old, new)
    assert new not in cli("verify", "--json").out + cli("fix").out + repo.read("AGENTS.md")


def test_an_edit_that_was_taken_back_is_no_finding(repo):
    note, files, old, new = SWAPPED["count"]
    swap(repo, note.format(old), files, old, new)
    repo.commit({path: text.format(old) for path, text in files.items()})
    assert findings() == {}


def test_a_count_is_not_edited_without_the_list_that_follows_it(repo, cli):
    note = "There are 3 cache layers: page, query and row."
    swap(repo, note, SWAPPED["small count"][1], "3", "4")
    cli("fix")
    assert (list(findings()), repo.read("AGENTS.md")) == (["3"], f"{note}\n")
