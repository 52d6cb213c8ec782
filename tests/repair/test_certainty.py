"""Only a sentence that is plainly about this repository, as it is now, is edited unattended."""

import pytest

from helpers.common import NOTES, decided, memory, proposed, source

PLAIN = [
    "Invoices are computed in `{}`.",
    "The billing logic lives in `{}`, next to `src/tax.py`.",
    "The server reads totals from `{}`.",
    "Rounding rules live in `{}`.",
    "See `{}` for how VAT is rounded.",
    "To change how totals are rounded, edit `{}`.",
    "Always run `python {} --check` before you commit.",
    "Before editing `{}`, read the tests.",
    "- `{}` - computes invoices and retries 3 times",
    "- **Invoice Totals**: `{}`",
    "| Billing | `{}` | totals and discounts |",
    "In this repository, prices are kept in cents by `{}`.",
    "Cancelled orders are skipped by the billing service in `{}`.",
    "The helpers used by the API are defined in [the billing module](../../{}).",
    "Money is handled in one place. It is all in `{}`.",
    "## Architecture\n\nAlways branch from main.\n\nDiscounts come from `{}`.",
    "```sh\npython {} --dry-run\n```",
    "Rechnungen werden in `{}` berechnet.",
    "发票在 `{}` 中计算。",
]
ELSEWHERE = [
    "On the release-1.x branch, invoices are computed in `{}`.",
    "The mobile app keeps its own copy in `{}`, in the acme/mobile repository.",
    "The mobile app computes invoices in `{}`.",
    "The kiosk computes invoices in `{}`.",
    "Each plugin must provide `{}`.",
    "A new project starts with `{}`.",
    "Extensions must have `{}`.",
    "Falcon keeps this in `{}`.",
    "In v2, invoices are computed in `{}`.",
    "Invoices are computed in `{}` on `sunset`.",
    "Check out sunset and you find invoices in `{}`.",
    "Invoices are computed in `{}` in acme/mobile.",
    "Invoices are computed in `{}` of https://example.com/acme/mobile.",
    "For Falcon, invoices are computed in `{}`.",
    "In production, invoices are computed in `{}`.",
    "Customers who have not upgraded still run `{}`.",
    "The rounding bug lived in `{}`.",
    "We traced the double charge to `{}`.",
    "Before the rewrite, invoices come from `{}`.",
    "As of 2023 invoices come from `{}`.",
    "Commit 3fa9c21 touches `{}`.",
    "## Release 1.x\n\nInvoices are computed in `{}`.",
    "## The kiosk app\n\n- Invoices: `{}`",
    "These notes describe the long-term branch.\n\n## Billing\n\nInvoices are computed in `{}`.",
    "The kiosk has a repo of its own. It computes invoices in `{}`.",
    "On the maintenance line:\n\n- Invoices are computed in `{}`.",
    "```sh\ngit show v1.4:README.md {}\n```",
    "Im alten Zweig liegen die Rechnungen in `{}`.",
    "Bei den Kunden mit Wartungsvertrag werden Rechnungen in `{}` berechnet.",
    "在发布分支上，发票在 `{}` 中计算。",
]


@pytest.fixture
def shop(repo):
    repo.commit({"src/billing.py": source("billing"), "src/tax.py": source("tax")})
    repo.git("branch", "sunset")
    return repo


def nights(cli, times):
    for _ in range(times):
        cli("night", "--merge")


@pytest.mark.parametrize("change", ["move", "deletion"])
def test_only_plain_sentences_are_edited_unattended(shop, cli, monkeypatch, change):
    monkeypatch.setenv("STILLTRUE_MAX_PROPOSALS", "40")
    texts = {f".claude/memory/n{at}.md": text for at, text in enumerate(PLAIN + ELSEWHERE)}
    shop.commit(files := {path: memory(text.format("src/billing.py")) for path, text in texts.items()})
    if change == "move":
        shop.move("src/billing.py", "lib/billing.py")
    else:
        shop.commit({"src/billing.py": None})
    nights(cli, 2)
    assert [texts[path] for path, text in files.items() if shop.read(path) != text] == PLAIN


def test_a_doubtful_sentence_waits_and_holds_up_no_plain_one(shop, cli):
    text = "In the 1.x releases, invoices are computed in `{}`.\n\nInvoices are computed in `{}`."
    shop.commit({NOTES: memory(text.format("src/billing.py", "src/billing.py"))})
    shop.move("src/billing.py", "lib/billing.py")
    nights(cli, 2)
    assert shop.read(NOTES) == memory(text.format("src/billing.py", "lib/billing.py"))
    (waiting,) = cli("review", "list", "--json").json["proposals"]
    assert "notes.md:3 may be about another branch" in waiting["reason"]
    decided(cli, "approve", waiting["id"])
    assert "src/billing.py" not in shop.read(NOTES)


def test_a_sentence_that_was_qualified_after_the_draft_waits(moved, cli):
    proposed(cli)
    moved.commit({NOTES: moved.read(NOTES).replace("# Notes", "# Notes on the 1.x branch")})
    assert decided(cli)["outcome"] == "held"


@pytest.mark.parametrize(
    "place",
    [
        "client-old/profile.js",
        "client/profile.js.backup",
        "client/profile.js.bak",
        "client/profile.js.orig",
        "client/profile.old.js",
        "client/OldProfile.js",
        "client/profile copy.js",
        "legacy/profile.js",
        "docs/_archive/2024/profile.js",
    ],
)
def test_a_backup_is_never_a_new_home(repo, cli, place):
    repo.commit({"client/profile.js": source("profile"), "client/app.js": source("app")})
    repo.commit({NOTES: memory("Profiles are drawn by `client/profile.js`.")})
    repo.move("client/profile.js", place)
    (reference,) = cli("verify", "--json").json["memories"][0]["references"]
    assert (reference["status"], reference["now"]) == ("missing", None)


def test_a_move_is_followed_past_the_backup_made_with_it(repo, cli):
    repo.commit({"client/profile.js": source("profile"), NOTES: memory("See `client/profile.js` in `client/`.")})
    edited = source("profile") + "// edited\n"
    repo.commit({"client/profile.js": None, "client-old/profile.js": source("profile"), "web/profile.js": edited})
    assert [one["now"] for one in cli("verify", "--json").json["memories"][0]["references"]] == [
        "web/profile.js",
        "web",
    ]


@pytest.mark.parametrize("place", ["tests/fixtures/billing.py", "examples/billing.py"])
def test_a_move_out_of_the_program_waits(shop, cli, place):
    shop.commit({NOTES: (text := memory("Invoices are computed in `src/billing.py`."))})
    shop.move("src/billing.py", place)
    nights(cli, 2)
    assert shop.read(NOTES) == text
    assert place in cli("verify").out


@pytest.mark.parametrize(
    ("new", "added", "outcome"),
    [("lib/billing.py", "", "merged"), ("src/bills.py", "", "held"), ("lib/billing.py", "\nRound down.\n", "held")],
)
def test_after_many_commits_only_a_move_that_nobody_has_seen_is_followed_unattended(cli, repo, new, added, outcome):
    text = memory("Invoices are computed in `src/billing.py`.")
    repo.commit({"src/billing.py": source("billing"), NOTES: text})
    repo.move("src/billing.py", new)
    for number in range(21):
        repo.commit({"other.txt": str(number), NOTES: text + added})
    proposed(cli)
    assert decided(cli)["outcome"] == outcome
