"""What every kind of reference must do, and that a new one is one file."""

import random
import sys
import time

import pytest

import stilltrue
from helpers.checking import findings, references
from helpers.common import source, write
from stilltrue.verify import extract
from stilltrue.verify import kinds as folder

BILLING = 'import os\n\nMAX_RETRIES = 3\n\n\ndef charge_card():\n    return os.environ["PAY_REGION"]\n'
BILLING += "\n\ndef refund(order, reason):\n    pass\n"
SERVER = """PORT = 8080
parser.add_argument("--dry-run")
parser.add_argument("--host", default="0.0.0.0")
commands.add_parser("sync")
app.get("/api/health", health)
seed(email="admin@harbour.test")
"""
PACKAGE = '{\n"version": "1.4.0",\n"bin": {"pier": "src/cli.py"},\n"dependencies": {"react": "^18.2.0", "dayjs": "1"}}'
PAGES = "".join(f'{page} = title("Harbour Board")\n' for page in ("home", "about", "contact")) + "need(5.15)\n"
FILES = {
    "src/pages.py": PAGES,
    "src/long.py": "row()\n" * 40,
    "README.md": "The server has 69 tools in all.\n",
    "src/billing.py": BILLING,
    "src/cli.py": SERVER,
    **{f"jobs/{name}.py": source(name) for name in ("mail", "backup", "sweep")},
    "docs/guide.md": "## Local setup\n",
    ".claude/commands/release.md": "Tag it.\n",
    "yarn.lock": "# yarn\n",
    "ui/package.json": '{"name": "@pier/ui"}',
    "src/reports/daily.py": source("daily"),
    "Makefile": "deploy:\n\ttrue\n",
    "package.json": PACKAGE,
}
SENTENCES = {
    "count": "There are three files in `jobs/`.",
    "default": "`--host` is the address that it binds (default: `0.0.0.0`).",
    "dependency": "Dates go through Dayjs.",
    "env": "Set `$PAY_REGION` first.",
    "flag": "With `--dry-run` nothing is sent.",
    "glob": "Reports are `src/reports/*.py`.",
    "heading": "Start with [the setup](../docs/guide.md#local-setup).",
    "length": "`src/long.py` (~40 lines) holds the tables.",
    "link": "Read [[status]] first.",
    "listed": "The nightly jobs are mail, backup and sweep.",
    "literal": "Sign in as admin@harbour.test.",
    "members": "All jobs: `mail`, `backup`, `sweep`.",
    "number": "The oldest kernel is 5.15.",
    "package": "Buttons come from `@pier/ui`.",
    "phrase": "The server offers 69 tools.",
    "pattern": "---\npaths: src/reports/*.py\n---\nKeep them short.",
    "path": "See `src/billing.py`, `src/reports/` and `src/schema.py`.",
    "port": "It listens on port 8080.",
    "release": "Current version: 1.4.0",
    "route": "Liveness is `GET /api/health`.",
    "signature": "Money goes back through `refund(order, reason)`.",
    "skill": "Cut a version with `/release`.",
    "status": "The migration is pending.",
    "subcommand": "Upload with `pier sync`.",
    "symbol": "Call `charge_card()`, then `send_receipt()`.",
    "task": "Ship with `make deploy` or `make ship`.",
    "tool": "Packages are managed with Yarn.",
    "value": "`MAX_RETRIES` is 3.",
    "version": "We are on React 18.",
    "word": "The Harbour Board meets weekly.",
    "tally": "The 1 reports:\n\n- daily",
}
EDITS = {
    "count": {"jobs/index_pages.py": source("index_pages")},
    "default": {"src/cli.py": SERVER.replace("0.0.0.0", "127.0.0.1")},
    "dependency": {"package.json": PACKAGE.replace("dayjs", "luxon")},
    "env": {"src/billing.py": BILLING.replace("PAY_", "BANK_")},
    "flag": {"src/cli.py": SERVER.replace("--dry-run", "--quiet")},
    "glob": {"src/reports/daily.py": None},
    "phrase": {"README.md": "The server has 70 tools in all.\n"},
    "length": {"src/long.py": "row()\n" * 70},
    "heading": {"docs/guide.md": "## Getting started\n"},
    "listed": {"jobs/sweep.py": None},
    "literal": {"src/cli.py": SERVER.replace("admin@", "owner@")},
    "members": {"jobs/index_pages.py": source("index_pages")},
    "number": {"src/pages.py": PAGES.replace("5.15", "6.1")},
    "package": {"ui/package.json": '{"name": "@quay/ui"}'},
    "path": {"src/billing.py": None, "lib/billing.py": BILLING},
    "pattern": {"src/reports/daily.py": None},
    "port": {"src/cli.py": SERVER.replace("8080", "9090")},
    "release": {"package.json": PACKAGE.replace("1.4.0", "1.5.0")},
    "route": {"src/cli.py": SERVER.replace("/health", "/live")},
    "signature": {"src/billing.py": BILLING.replace(", reason", "")},
    "skill": {".claude/commands/release.md": None},
    "subcommand": {"src/cli.py": SERVER.replace("sync", "push")},
    "symbol": {"src/billing.py": BILLING.replace("charge_", "bill_")},
    "tally": {"src/reports/weekly.py": source("weekly")},
    "task": {"Makefile": "ship:\n\ttrue\n"},
    "tool": {"yarn.lock": None, "pnpm-lock.yaml": "lockfileVersion: 9\n"},
    "value": {"src/billing.py": BILLING.replace("3", "5")},
    "version": {"package.json": PACKAGE.replace("18.2", "19.0")},
    "word": {"src/pages.py": PAGES.replace("Harbour Board", "Council")},
}
"""What makes each sentence false. No edit to the code does that to a link or a status."""
VERSIONS = {
    "src/billing.py": ["x = 1\n", None],
    "src/cli.py": [None],
    "src/schema.py": ["def send_receipt():\n    pass\n", None],
    "Makefile": [None],
    "package.json": ["{}"],
    ".gitignore": ["schema.py\n", None],
}
for edit in EDITS.values():
    for path, text in edit.items():
        VERSIONS.setdefault(path, []).extend([text, FILES.get(path)])
TALLY = """
import re

from stilltrue.verify.outcome import Outcome
from stilltrue.verify.reference import Reference


class Tally(Reference):
    FORMS = ("sentence",)

    @classmethod
    def extract(cls, mention):
        for found in re.finditer(r"(\\d+) (reports)", mention.text):
            yield cls(mention.part(*found.span()), f"src/{found[2]}", stated=found[1])

    def check(self, lookup):
        def count(paths):
            return str(len(paths.below(self.target)))

        if (now := count(lookup.tree)) == self.stated:
            return Outcome("ok")
        broke = lookup.broke(lookup.past.below(self.target), lambda tree: count(tree) == self.stated)
        return Outcome("differs", f"there are {now}", self.target, now, broke)

    def rewritten(self, finding, home):
        return self.mention.text.replace(self.stated, finding.now)
"""


@pytest.fixture
def add_kind(tmp_path, monkeypatch):
    """Put a file in `kinds/`, for one test."""
    added = []

    def forget():
        extract.kinds.cache_clear()
        extract._kinds_reading.cache_clear()

    def add(name, text):
        added.append(f"{folder.__name__}.{name}")
        place = write(tmp_path / name, {f"{name}.py": text})
        monkeypatch.setattr(folder, "__path__", [*folder.__path__, str(place)])
        forget()

    yield add
    monkeypatch.undo()
    forget()
    for module in added:
        del sys.modules[module]


def change_at_random(repo, chance):
    roll = chance.random()
    if roll < 0.2:
        repo.commit()
    elif roll < 0.25:
        repo.git("commit", "-q", "--amend", "--allow-empty", "-m", f"Reworded {roll}")
    elif roll < 0.3:
        repo.git("reset", "-q", "--hard", "HEAD~1" if repo.git("rev-list", "--count", "HEAD") != "1" else "HEAD")
    else:
        for path in chance.sample(sorted(VERSIONS), chance.choice([1, 1, 2])):
            text = chance.choice(VERSIONS[path])
            repo.write({path: text} if text is not None or (repo.root / path).exists() else {})
        if roll < 0.6:
            repo.commit()


def kinds_found_both_ways(workspace):
    """The kinds of the findings, on which the hook's cached check and a fresh one must agree."""
    time.sleep(0.03)  # past the tick in which a stamp is not trusted
    fresh = workspace.verify(dry_run=True).memories
    for memory, cached in zip(fresh, workspace.recheck([(one.store, one.path) for one in fresh]), strict=True):
        assert len(cached.warnings) == len(memory.findings), memory.path
        for finding in memory.findings:
            [line] = [line for line in cached.warnings if f": `{finding.text}`" in line]
            assert (finding.confidence == "likely") == ("likely" in line)
            assert (finding.now or finding.reason) in line
            assert (finding.commit or "")[:7] in line
    return {finding.kind for memory in fresh for finding in memory.findings}


@pytest.mark.parametrize("kind", EDITS)
def test_the_cached_check_sees_each_kind_break_and_mend(repo, add_kind, kind):
    add_kind("tally", TALLY)
    repo.commit(FILES | {"notes/note.md": SENTENCES[kind]})
    workspace = stilltrue.open("notes")
    at_first = kinds_found_both_ways(workspace)
    repo.write(EDITS[kind])
    assert kinds_found_both_ways(workspace) == {kind}
    repo.commit()
    assert kinds_found_both_ways(workspace) == {kind}
    repo.commit({path: FILES.get(path) for path in EDITS[kind]})
    assert kinds_found_both_ways(workspace) == at_first


@pytest.mark.parametrize("seed", range(3))
def test_after_any_change_the_cached_check_of_every_kind_equals_a_fresh_one(repo, add_kind, seed):
    add_kind("tally", TALLY)
    assert set(SENTENCES) == set(extract.kinds()) == {*EDITS, "link", "status"}
    repo.commit(FILES | {f"notes/{kind}.md": sentence for kind, sentence in SENTENCES.items()})
    workspace, chance, seen = stilltrue.open("notes"), random.Random(seed), set()
    for _ in range(25):
        change_at_random(repo, chance)
        seen |= kinds_found_both_ways(workspace)
    assert len(seen) >= 5


def test_a_new_kind_is_found_proved_and_repaired_by_its_one_file(repo, add_kind, cli):
    add_kind("tally", TALLY)
    repo.commit(FILES | {"AGENTS.md": "Each morning we send the 1 reports that the finance team reads.\n"})
    repo.commit({"src/reports/weekly.py": source("weekly")})
    assert findings() == {"1 reports": ("differs", "proven", "2")}
    (proposal,) = cli("garden", "--now", "--json").json["proposals"]
    assert cli("review", "approve", proposal["id"]).code == 0
    assert repo.read("AGENTS.md") == "Each morning we send the 2 reports that the finance team reads.\n"


def test_a_kind_can_read_whole_samples_and_lists(repo, add_kind):
    add_kind(
        "whole",
        "from stilltrue.verify.outcome import Outcome\n"
        "from stilltrue.verify.reference import Reference\n"
        "class Whole(Reference):\n"
        "    FORMS = ('sample', 'list')\n"
        "    extract = classmethod(lambda cls, mention: [cls(mention, mention.form)])\n"
        "    check = lambda self, lookup: Outcome('ok', f'{self.target} {len(self.mention.items)}')\n",
    )
    repo.commit({"AGENTS.md": "- one\n- two\n\n```python\nprint(1)\n```\n"})
    found = {text: reference.reason for text, reference in references().items()}
    assert found == {"- one\n- two\n": "list 2", "print(1)": "sample 0"}


def test_two_claims_that_end_at_one_place_are_both_checked(repo):
    repo.commit({"AGENTS.md": "It has `port: 8080`.", "app.yml": "port: 8080\n", "proxy.conf": "listen 8080;\n"})
    repo.commit({"app.yml": "port: 9090\n"})
    (memory,) = stilltrue.open().verify().memories
    assert {(one.kind, one.status) for one in memory.references} == {("port", "ok"), ("value", "differs")}
