"""A store that git does not track has its history in the state folder. Either history brings back what was deleted."""

import re
import subprocess

import pytest

import stilltrue
from conftest import NOTES, contents, decided, memory, proposed, source, write


@pytest.fixture
def untracked(repo, cli):
    repo.commit({"src/cart.py": source("cart"), ".gitignore": ".claude", NOTES: memory("See `src/cart.py`.")})
    cli("verify")
    repo.move("src/cart.py", "lib/cart.py")
    return repo


def test_a_repair_and_its_undo_touch_only_the_memory(untracked, cli):
    before, name = contents(untracked.root), proposed(cli)["id"]
    assert contents(untracked.root) == before
    decided(cli)
    assert contents(untracked.root) == before | {untracked.root / NOTES: memory("See `lib/cart.py`.").encode()}
    decided(cli, "undo", name)
    assert contents(untracked.root) == before


def test_what_the_agent_wrote_meanwhile_is_kept(untracked, cli):
    proposed(cli)
    untracked.write({NOTES: untracked.read(NOTES) + "More.\n"})
    decided(cli)
    assert untracked.read(NOTES) == memory("See `lib/cart.py`.") + "More.\n"


def test_a_write_during_review_wins(untracked, cli):
    proposed(cli)
    (decision,) = stilltrue.open().review(ask=lambda proposal: not untracked.write({NOTES: "Newer"})).decisions
    assert (decision.outcome, untracked.read(NOTES)) == ("held", "Newer")


def test_inherited_git_variables_are_ignored(untracked, cli, monkeypatch):
    before = contents(untracked.root / ".git")
    monkeypatch.setenv("GIT_DIR", str(untracked.root / ".git"))
    monkeypatch.setenv("GIT_WORK_TREE", str(untracked.root))
    cli("night", "--merge")
    assert (untracked.read(NOTES), contents(untracked.root / ".git")) == (memory("See `lib/cart.py`."), before)


def test_committing_the_store_is_no_rejection(untracked, cli):
    proposed(cli)
    untracked.commit({".gitignore": None})
    assert "parked" not in cli("garden").out
    assert "withdrawn" in cli("review", "list", "--closed").out


@pytest.mark.parametrize("ignored", ["", ".claude"], ids=["tracked", "untracked"])
@pytest.mark.parametrize(("deleted", "code"), [(1, 0), (6, 3)], ids=["one", "most"])
def test_deleted_memories_are_reported_and_can_be_restored(repo, cli, ignored, deleted, code):
    store = write(repo.root / ".claude/memory", {f"sub/note {n}.md": f"Fact {n}" for n in range(8)})
    repo.commit({".gitignore": ignored})
    cli("night")
    write(store, {"sub/note 7.md": "Edited since"})
    before = contents(store)
    write(store, {f"sub/note {n}.md": None for n in range(deleted)})
    run = cli("night")
    assert (run.code, run.err.count(f"{deleted} of 8 memories")) == (code, 1)
    subprocess.run(re.search("`(git .*?)`", run.err)[1], shell=True, capture_output=True)
    assert contents(store) == before
