"""`stilltrue fix`: what it writes, what it leaves, and taking it back."""

import pytest

import stilltrue
from helpers.common import NOTES, contents, memory, source, write
from stilltrue.verify.kinds.path import Path as PathKind

CODE = {f"src/{name}.py": source(name) for name in ("cart", "tax", "mail")}
CART = "Totals come from `src/cart.py`.\n"


def moved_under(repo, notes):
    repo.commit(CODE | notes)
    return repo.move("src/cart.py", "lib/cart.py", "Move the cart")


def test_every_mention_in_every_store_is_repaired_and_nothing_is_committed(repo, cli):
    notes = {
        "AGENTS.md": "| File |\n|--|\n| [src/cart.py](src/cart.py) |\n\n```sh\npython src/cart.py\n```\n",
        NOTES: memory(CART, "---\nname: notes\ndescription: Totals are in src/cart.py\n---\n"),
        ".claude/skills/sum/SKILL.md": f"---\nname: sum\ndescription: Add up\n---\n{CART}",
    }
    commit = moved_under(repo, notes)
    assert "`stilltrue fix` can repair 6 of 6 findings." in cli("verify").out
    run = cli("fix", "--json")
    assert (run.code, run.json["left"]) == (0, [])
    assert {(edit["old"].replace("src/", "lib/") == edit["new"], edit["commit"]) for edit in run.json["edits"]} == {
        (True, commit)
    }
    assert {path: repo.read(path) for path in notes} == {p: text.replace("src/", "lib/") for p, text in notes.items()}
    assert (repo.git("rev-parse", "HEAD"), repo.git("diff", "--cached")) == (commit, "")
    assert (cli("fix", "--json").json["edits"], cli("verify").code) == ([], 0)


def test_it_shows_each_edit_with_its_reason_and_then_what_is_left(repo, cli):
    moved_under(repo, {"AGENTS.md": f"{CART}\nMail is sent by `src/mail.py`.\n"})
    repo.commit({"src/mail.py": None})
    before = contents(repo.root)
    run = cli("fix", "--dry-run")
    assert (run.code, contents(repo.root)) == (1, before)
    assert "AGENTS.md:1\n  Totals come from [-`src/cart.py`.-]{+`lib/cart.py`.+}\n    src/cart.py is now" in run.out
    assert "Move the cart)" in run.out
    assert "Left: nothing is known to have taken its place\n  AGENTS.md:3  src/mail.py is missing" in run.out


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_every_other_byte_is_kept(repo, cli, encoding):
    text = "# Café  \r\n\r\nSee `src/cart.py`,\tand `src/cart.py`.\r\nNo last line end"
    moved_under(repo, {"AGENTS.md": text.encode(encoding)})
    assert cli("fix").code == 0
    assert (repo.root / "AGENTS.md").read_bytes() == text.replace("src/", "lib/").encode(encoding)


def test_a_base_or_a_path_limits_it_on_any_branch_with_work_uncommitted(repo, cli):
    both = f"{CART}\nTax is in `src/tax.py`.\n"
    moved_under(repo, {"AGENTS.md": both, "CLAUDE.md": both, "GEMINI.md": both})
    repo.git("switch", "-qc", "feature")
    repo.git("mv", "src/tax.py", "lib/tax.py")
    assert cli("fix", "--base", "main", "AGENTS.md").code == 0
    assert (repo.read("AGENTS.md"), repo.read("CLAUDE.md")) == (both.replace("src/tax", "lib/tax"), both)
    assert [edit.commit is None for edit in stilltrue.open().fix("CLAUDE.md").edits] == [False, True]
    assert "is in none of the stores" in cli("fix", "src/mail.py").err


def test_a_store_outside_git_is_repaired_and_keeps_its_other_findings(repo, cli, tmp_path):
    repo.commit(CODE)
    store = write(tmp_path / "notes", {"a.md": f"{CART}\nMail is sent by `src/mail.py`.\n"})
    where = ("--store", store, "--evidence", repo.root, "--json")
    cli("verify", *where)
    repo.move("src/cart.py", "lib/cart.py")
    repo.commit({"src/mail.py": None})
    first, second = cli("fix", *where).json, cli("fix", *where).json
    assert (len(first["edits"]), second["edits"], len(first["left"])) == (1, [], 1)
    assert second["left"] == first["left"]
    cli("fix", "--undo", *where)
    assert (store / "a.md").read_text().startswith(CART)


@pytest.mark.parametrize(
    "text",
    [
        "In the mobile repo, totals come from `src/cart.py`.",
        "## The legacy branch\n\nTotals come from `src/cart.py`.",
        "On release/2 totals come from `src/cart.py`.",
        "This section is about the billing repository.\n\n- Totals: `src/cart.py`",
    ],
)
def test_a_sentence_about_another_branch_or_repository_is_left(repo, cli, text):
    moved_under(repo, {"AGENTS.md": f"{text}\n"})
    repo.git("branch", "release/2", "HEAD~1")
    assert cli("fix", "--prune", "--json").json["edits"] == []


def test_links_follow_a_heading_that_is_repaired(repo, cli):
    notes = {
        "AGENTS.md": "[Up](#about-srccartpy)\n\n## About `src/cart.py`\n",
        NOTES: "[It](../../AGENTS.md#about-srccartpy)\n",
    }
    moved_under(repo, notes)
    assert (cli("fix").code, cli("verify").code) == (0, 0)
    assert {path: repo.read(path) for path in notes} == {p: text.replace("src", "lib") for p, text in notes.items()}


def test_two_repairs_of_the_same_words_are_made_in_one_run(repo, cli):
    package = '{"name": "a", "packageManager": "pnpm@9.0.0", "scripts": {"build:all": "tsc -b", "test": "vitest"}}'
    repo.commit({"package.json": package, "pnpm-lock.yaml": "", "AGENTS.md": "Build with `pnpm build:all`.\n"})
    package = package.replace("pnpm@9", "npm@11").replace("build:all", "compile")
    repo.commit({"package.json": package, "pnpm-lock.yaml": None, "package-lock.json": "{}"})
    assert (cli("fix").code, repo.read("AGENTS.md")) == (0, "Build with `npm run compile`.\n")


def test_the_night_holds_a_changed_value_and_fix_makes_it(repo, cli):
    repo.commit({"app.py": "MAX_RETRIES = 3\n", "AGENTS.md": memory("`MAX_RETRIES` is 3.")})
    repo.commit({"app.py": "MAX_RETRIES = 5\n"})
    assert cli("garden", "--now", "--json").json["proposals"][0]["kind"] == "rewrite"
    assert cli("review", "--json").json["decisions"][0]["outcome"] == "held"
    assert (cli("fix").code, repo.read("AGENTS.md")) == (0, memory("`MAX_RETRIES` is 5."))


def test_a_dismissed_finding_stays_dismissed(repo, cli):
    moved_under(repo, {"AGENTS.md": f"{CART}\nSee `src/tax.py`.\n"})
    repo.move("src/tax.py", "lib/tax.py")
    cli("dismiss", "AGENTS.md", "src/tax.py", "--reason", "it is right")
    assert [cli("fix").code, cli("fix").code] == [0, 0]
    assert repo.read("AGENTS.md") == "Totals come from `lib/cart.py`.\n\nSee `src/tax.py`.\n"


def test_words_that_would_not_verify_are_not_written(repo, cli, monkeypatch):
    moved_under(repo, {"AGENTS.md": CART})
    monkeypatch.setattr(PathKind, "rewritten", lambda *_: "lib/basket.py")
    (left,) = cli("fix", "--json").json["left"]
    assert (left["reason"], repo.read("AGENTS.md")) == ("the line would not verify with lib/basket.py", CART)


def test_a_secret_is_never_copied(repo, cli):
    token = "ghp_" + "a1B2" * 9
    repo.commit(CODE | {"AGENTS.md": CART})
    repo.move("src/cart.py", f"lib/{token}/cart.py")
    run = cli("fix")
    assert (run.code, token in run.out, repo.read("AGENTS.md")) == (1, False, CART)


@pytest.mark.parametrize(("home", "password"), [("secrets.yaml", "change-me2"), ("app.yaml", "Tr0ub4dor-x")])
def test_a_strange_word_in_a_literals_place_is_neither_shown_nor_copied(repo, cli, home, password):
    note, rest = "Log in with `change-me1`.\n", "".join(f"pool{number}: {number}\n" for number in range(9))
    repo.commit({"app.yaml": f'{rest}db: ["admin", "change-me1"]\n', "AGENTS.md": note})
    repo.commit({"app.yaml": None} | {home: f'{rest}db: ["admin", "{password}"]\n'})
    assert password not in cli("verify").out + cli("fix").out
    assert repo.read("AGENTS.md") == note


def test_a_file_that_the_program_reads_is_renamed_though_git_never_held_it(repo, cli):
    repo.commit({"app.py": 'load("old-stack.yaml")\n', "AGENTS.md": "It reads `old-stack.yaml`."})
    repo.commit({"app.py": 'load("new-stack.yaml")\n'})
    assert (cli("fix").code, repo.read("AGENTS.md")) == (0, "It reads `new-stack.yaml`.")


def test_a_password_that_looks_like_a_release_is_neither_shown_nor_copied(repo, cli):
    note = "The admin password is `10.20.30`.\n"
    repo.commit({"src/cfg.py": 'admin_password = "10.20.30"\n', "AGENTS.md": note})
    repo.commit({"src/cfg.py": 'admin_password = "77.88.99"\n'})
    shown = cli("verify").out + cli("fix").out
    assert ("may be a secret" in shown, "77.88" in shown, repo.read("AGENTS.md")) == (True, False, note)


def test_prune_keeps_a_command_that_lost_only_one_word(repo, cli):
    note = "- `aws login --profile staging-eu` logs you in\n"
    repo.commit({"app.py": 'deploy("staging-eu")\n', "AGENTS.md": f"{note}- `staging-eu` is the first region\n"})
    repo.commit({"app.py": "x = 1\n"})
    assert (cli("fix", "--prune").code, repo.read("AGENTS.md")) == (1, note)


def test_the_note_on_a_repaired_line_goes_with_it(repo, cli):
    moved_under(repo, {NOTES: f"{CART}\n> stilltrue 2025-01-03: `src/cart.py` is missing.\n\nMore.\n"})
    cli("fix")
    assert repo.read(NOTES) == "Totals come from `lib/cart.py`.\n\nMore.\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("- `src/tax.py`: tax\n- `src/mail.py` sends\n  the mail\n", "- `src/tax.py`: tax\n"),
        ("Files:\n\n- `src/mail.py`\n\n- `src/tax.py`\n", "Files:\n\n- `src/tax.py`\n"),
        ("| a | b |\n|--|--|\n| [mail](src/mail.py) | sends |\n| x | y |\n", "| a | b |\n|--|--|\n| x | y |\n"),
        (
            "```\nsrc/\n├── cart.py\n├── tax.py  # tax\n│           # and VAT\n└── mail.py\n```\n",
            "```\nsrc/\n├── cart.py\n└── tax.py  # tax\n            # and VAT\n```\n",
        ),
        (
            "```\nsrc/\n|-- tax.py\n|-- cart.py\n`-- mail.py\n```\n",
            "```\nsrc/\n|-- tax.py\n`-- cart.py\n```\n",
        ),
        ("`src/mail.py` sends the mail.\n", None),
        ("- 必ず`src/mail.py`を先に読む\n", None),
        ("- **Never send by src/mail.py on Fridays**\n", None),
        ("- Ask Ann before you touch `src/mail.py`\n", None),
        ("- `src/mail.py` and `src/tax.py` are ours\n", None),
        ("- `python src/mail.py src/tax.py`\n", None),
        ("- `src/mail.py` sends mail. Never send on Fridays.\n", None),
        ("- `src/mail.py`\n  - Ann looks after the templates\n", None),
        ("| a | b |\n|--|--|\n| Ann | `src/mail.py` |\n", None),
    ],
)
def test_prune_removes_only_what_is_about_nothing_else(repo, cli, before, after):
    repo.commit(CODE | {"AGENTS.md": before})
    repo.commit({"src/mail.py": None})
    assert (cli("fix").code, repo.read("AGENTS.md")) == (1, before)
    assert (cli("fix", "--prune").code, repo.read("AGENTS.md")) == ((0, after) if after else (1, before))


def test_undo_takes_the_last_run_out_of_every_store_and_keeps_later_edits(repo, cli):
    moved_under(repo, {"AGENTS.md": f"{CART}\nSee `src/cart.py` first.\n", NOTES: CART})
    cli("fix")
    cli("fix")
    repo.write({"AGENTS.md": "# Ours\n\nTotals come from `lib/cart.py`.\n\nSee `the wiki` first.\n"})
    assert (cli("fix", "--undo", "--dry-run").code, "lib/" in repo.read(NOTES)) == (0, True)
    assert "edited since in the same words" in cli("fix", "--undo").out
    assert (repo.read("AGENTS.md"), repo.read(NOTES)) == (f"# Ours\n\n{CART}\nSee `the wiki` first.\n", CART)
    assert "no run of `stilltrue fix` to undo" in cli("fix", "--undo").err


def test_undo_does_not_reach_the_run_of_another_worktree(repo, cli, tmp_path, monkeypatch):
    moved_under(repo, {"AGENTS.md": CART})
    repo.git("worktree", "add", "-q", str(tmp_path / "other"))
    cli("fix")
    monkeypatch.chdir(tmp_path / "other")
    cli("fix")
    monkeypatch.chdir(repo.root)
    assert cli("fix", "--undo").code == 0
    assert (repo.read("AGENTS.md"), "lib/" in (tmp_path / "other/AGENTS.md").read_text()) == (CART, True)


def test_an_instruction_file_gets_real_edits_and_no_note(repo, cli):
    text = memory(f"{CART}\nMail is sent by `src/mail.py`.")
    repo.commit(CODE | {"AGENTS.md": text, ".claude/rules/a.md": text, NOTES: text})
    (repo.root / "lib").mkdir()
    repo.git("mv", "src/cart.py", "lib/cart.py")
    repo.commit({"src/mail.py": None})
    assert len(cli("garden", "--now", "--json").json["proposals"]) == 3, "one for each store, as they have one cause"
    assert [one["outcome"] for one in cli("review", "approve", "--all", "--json").json["decisions"]] == ["merged"] * 3
    assert repo.read("AGENTS.md") == repo.read(".claude/rules/a.md") == text.replace("src/cart", "lib/cart")
    assert ("lib/cart.py" in repo.read(NOTES), repo.read(NOTES).count("> stilltrue")) == (True, 1)


def test_approving_several_goes_on_past_one_that_fails(repo, cli):
    moved_under(repo, {"AGENTS.md": memory(CART), NOTES: memory(CART)})
    first, second = (one["id"] for one in cli("garden", "--json").json["proposals"])
    run = cli("review", "approve", first, "nosuch", second)
    assert (run.code, run.out.count("  merged  "), "no proposal nosuch" in run.err) == (3, 2, True)


def test_two_names_are_not_both_given_the_same_new_one(cli, repo):
    body = "(story):\n    tasks = load(story)\n    return save(tasks)\n\n\n"
    note = "Call `next_story_task()` first.\n\nThen call `close_story_task()`.\n"
    repo.commit({"AGENTS.md": note, "a.py": f"def next_story_task{body}", "b.py": f"def close_story_task{body}"})
    repo.commit({"a.py": f"def update_task{body}", "b.py": f"def update_task{body}"})
    left = cli("fix", "--json").json["left"]
    assert (repo.read("AGENTS.md"), ["two different names" in one["reason"] for one in left]) == (note, [True, True])
