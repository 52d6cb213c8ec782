"""Text that asserts nothing raises nothing, even about a file that really is gone."""

import pytest

import stilltrue
from helpers.checking import findings, memory_of, references
from helpers.common import source


@pytest.fixture
def written_then_deleted(repo):
    def arrange(memory, name="AGENTS.md"):
        repo.commit({name: memory, "src/old.py": source("old"), "src/app.py": source("app")})
        repo.commit({"src/old.py": None})

    return arrange


@pytest.mark.parametrize(
    "memory",
    [
        "We removed `src/old.py`.",
        "`src/old.py` was deleted in March.",
        "`src/old.py` no longer exists.",
        "# ADR 012: One parser\n\n## Context\n\n`src/old.py` holds the parser.",
        "| File | Outcome |\n|-|-|\n| `src/old.py` drops a line | ✅ Fixed |",
        "`src/app.py` (formerly `src/old.py`) starts it.",
        "It was renamed from `src/old.py`.",
        "Use `src/app.py` instead of `src/old.py`.",
        "`src/old.py` → `src/app.py`",
        "`src/old.py` → use `lib/start.rb`",
        "- **Wrong**: `src/old.py`",
        "`src/app.py` (replacing `src/old.py`) parses.",
        "解析在 `src/app.py`（非 `src/old.py`）。",
        "解析は `src/old.py` ではない。",
        "The project has no separate `src/old.py` parser.",
        "---\nstatus: Deprecated\n---\n`src/old.py` holds the parser.",
        "`src/old.py` was removed.\n\nThe parser in `src/old.py` takes bytes.",
        "We used to parse with `src/old.py`.",
        "We no longer use `src/old.py`.",
        "There is no `src/old.py`.",
        "Import by alias, never deep paths like `src/old.py`.",
        "~~It is simple. Look in `src/old.py`.~~",
        "Removed files:\n\n- `src/old.py`",
        "## 2025-01-01\n\n`src/old.py` holds the parser.",
        "## Recent changes\n\n- `src/old.py` holds the parser",
        "- 2024-12: the parser is `src/old.py`",
        "## December 2024\n\n`src/old.py` holds the parser.",
        "### v3.6.0 - A better parser (2025-12-12)\n\n`src/old.py` holds it.",
        "`src/old.py`, `b`, and the 200-char threshold no longer exist.",
        "No cache, no `src/old.py` parser.",
        "Call the app instead of running `src/old.py`.",
        "**Don't keep a second parser** (e.g. `src/old.py`).",
        "# Parser analysis — HISTORICAL\n\n`src/old.py` holds the parser.",
        "- Added retries to `src/old.py`",
        "`src/old.py` 已删除。",
        "`src/old.py` を削除。",
        "- `src/old.py` 리팩토링 완료",
        "`src/old.py` foi removido.",
        "<!-- see src/old.py -->",
        "```python\nopen('src/old.py')\n```",
        "```sh\nrm src/old.py\ncat > a <<EOF\npython src/old.py\nEOF\n```",
    ],
)
def test_the_past_denials_logs_and_illustrations(written_then_deleted, memory):
    written_then_deleted(memory)
    assert findings() == {}


@pytest.mark.parametrize(
    "memory",
    [
        "The parser was moved to `src/old.py`.",
        "We removed the cache from `src/old.py`.",
        "Requests go `src/old.py` → `handler`.",
        "`src/old.py` purges deleted rows.",
        "To remove a user: `src/old.py`",
        "Fixed-size buffers are in `src/old.py`.",
        "It is used to start `src/old.py`.",
        "O parser está no `src/old.py`.",
        "Never edit `src/old.py` by hand.",
        "Implemented in `src/old.py`.",
        "Parsers, e.g. `src/old.py`, are pure.",
        "`src/old.py` deletes expired rows.",
        "The cache was removed. Parsing is in `src/old.py`.",
    ],
)
def test_a_cue_about_something_else_silences_nothing(written_then_deleted, memory):
    written_then_deleted(memory)
    assert list(findings()) == ["src/old.py"]


@pytest.mark.parametrize("name", ["memory/2025-01-01-parser.md", "memory/progress.md", "memory/refactoring_plan.md"])
def test_a_whole_log_or_plan_is_passed_over_and_says_so(written_then_deleted, name):
    written_then_deleted("The parser is `src/old.py`.", name)
    memory = memory_of("memory")
    assert (memory.status, memory.references) == ("unverifiable", ())
    assert memory.reason in ("a work log", "a plan or a report")


@pytest.mark.parametrize(
    "memory",
    [
        "Serve `/blog` at ~80% load, with `try/catch`, from `origin/main`, and/or Node.js.",
        "Write `docs/<n>/x.md`, `src/{name}.py`, `src/foo.py` or `path/to/file.py`.",
        "Name them like `src/user_service.py`.",
        "Guides go in `docs/[TOPIC]_GUIDE.md`, and modules in `src/[kind]/`.",
        "```sh\npytest src/path.py src/module/ src/test_file.py\n```",
        "```\nproject/\n├── docs/\n│   └── a.md\n└── src/app.py\n    ├── Payroll (paid)\n    └── Leave\n```",
        "It renders **bold** and [links](url).",
        "```sh\npytest src/billing.py  # run a specific file\n```",
        "```\nproject/\n├── docs/\n├── src/\n│   └── app.py\n└── {plugin}/\n    └── hooks.py\n```",
        "```\nproject/\n├── docs/\n├── src/\n│   └── app.py\n└── (phase 3)\n    └── billing.py\n```",
        "Follow [src/billing.py](https://example.com/src/billing.py).",
        "We will add `src/billing.py`.",
        "- [ ] `src/billing.py`",
        "## Roadmap\n\n- `src/billing.py`",
        "今後 `src/billing.py` を作る予定。",
        "The upstream repository has `src/billing.py`.",
        "The build writes `src/schema.py`.",
        "See https://example.com/src/billing.py and `github.com/a/b`.",
    ],
)
def test_placeholders_examples_plans_and_other_peoples_names(repo, memory):
    repo.commit({"AGENTS.md": memory, "src/app.py": source("app"), "docs/a.md": "a"})
    assert findings() == {}


def test_rewording_a_sentence_to_tell_of_a_removal_silences_it(repo):
    repo.commit({"AGENTS.md": "Parsing is in `src/old.py`.", "src/old.py": source("old")})
    repo.commit({"src/old.py": None, "AGENTS.md": "Back when parsing lived in `src/old.py`, errors were slow."})
    assert findings() == {}
    assert [ref.text for ref in stilltrue.open("AGENTS.md").explain("AGENTS.md").unasserted] == ["src/old.py"]


def test_an_example_is_not_about_a_namesake_from_long_ago(repo):
    repo.commit({"src/app.py": "def _private_method():\n    pass\n"})
    repo.commit({"src/app.py": source("app")})
    repo.commit({"AGENTS.md": "Internals start with an underscore (`_private_method`)."})
    assert findings() == {}


def test_an_optional_folder_is_not_the_one_that_some_package_had(repo):
    repo.commit({"AGENTS.md": "A skill may add `assets/` (optional).", "skills/pdf/assets/a.py": source("a")})
    repo.git("rm", "-rq", "skills")
    repo.commit()
    assert findings() == {}


def test_a_memory_about_sessions_is_no_log_of_them(written_then_deleted):
    written_then_deleted("Login sessions are kept by `src/old.py`.", "memory/sessions.md")
    assert list(findings("memory")) == ["src/old.py"]


def test_a_status_is_never_verified_and_carries_its_age(repo):
    repo.commit({"AGENTS.md": "The migration is pending."})
    (reference,) = references().values()
    assert (reference.kind, reference.status, memory_of().status) == ("status", "uncheckable", "uncheckable")
    assert "2025-01-02" in reference.reason


@pytest.mark.parametrize("path", ["src/foo.py", "src/tab_bar.py", "src/my_account.py", "examples/run.py"])
def test_a_name_that_looks_like_a_placeholder_counts_if_it_was_real(repo, path):
    repo.commit({"AGENTS.md": f"See `{path}`.", path: source("real")})
    repo.commit({path: None})
    assert findings() == {path: ("missing", "proven", None)}


@pytest.mark.parametrize(
    ("memory", "before", "after"),
    [
        ("The broker writes `conf/peers.json`.", {"conf/peers.json": "{}"}, {"conf/peers.json": None}),
        ("Do not add targets to `ci/rust.toml`.", {"ci/rust.toml": "a = 1"}, {"ci/rust.toml": None}),
        ("| `docs/a.md` | read | 2026-04-21 |\n|-|-|-|", {"docs/a.md": "a"}, {"docs/a.md": None}),
        (
            "The hook is `pkg/ffi/hook/build.py`.\n\nUpdate the checksums in `hook/build.py`.",
            {"hook/build.py": source("build")},
            {"hook/build.py": None, "pkg/ffi/hook/build.py": source("build")},
        ),
        (
            "Every public API needs a comment.",
            {"Cargo.toml": '[dependencies]\npublic-api = "0.4"\n'},
            {"Cargo.toml": "[dependencies]\n"},
        ),
        ("Run `make check`.", {"Makefile": "include $(PGXS)\nall:\ncheck:\n"}, {"Makefile": "include $(PGXS)\nall:\n"}),
        ("Use enums (PHP 8.1+).", *({"composer.json": f'{{"require": {{"php": ">=8.{n}"}}}}'} for n in (1, 3))),
        ("Suffix them, in PascalCase: `UserDto`.", {"a.py": "class UserDto: ...\n"}, {"a.py": "x = 1\n"}),
    ],
)
def test_a_name_that_may_be_meant_as_it_stands_is_no_finding(repo, memory, before, after):
    repo.commit({"AGENTS.md": memory, "src/app.py": source("app"), **before})
    repo.commit(after)
    assert findings() == {}


def test_in_a_skill_full_of_other_peoples_names_only_a_passage_about_our_files_is_a_finding(repo):
    skill = "Their `hookId`, `eventKind` and `retryAfter` come with `tenantKey`.\n\n`src/a.py` has `loadOrder`.\n"
    skill += "\nSee `src/b.py` and `src/c.py`.\n"
    files = {"src/a.py": "tenantKey = 1\nloadOrder = 2\n", "src/b.py": "", "src/c.py": ""}
    repo.commit({".claude/skills/hooks/SKILL.md": skill, **files})
    repo.commit({"src/a.py": "x = 1\n"})
    report = stilltrue.open().verify()
    assert [finding.text for memory in report.memories for finding in memory.findings] == ["loadOrder"]
    assert report.unchecked["unsure"] == 1


@pytest.fixture
def time_passes(repo):
    return lambda: [repo.git("commit", "-q", "--allow-empty", "-m", "Other work") for _ in range(21)]


@pytest.mark.parametrize(
    ("name", "memory", "before", "after"),
    [
        ("AGENTS.md", "A widget lives in `src/widget.py`.", {}, {}),
        ("AGENTS.md", "Jobs are in `src/jobs/`.", {}, {}),
        ("AGENTS.md", "Cite files in full, e.g. `src/old.py`.", {"src/old.py": source("old")}, {"src/old.py": None}),
        (".claude/rules/ui.md", "```\nsrc/\n├── app.py\n└── page.py\n```", {"src/page.py": "a"}, {"src/page.py": None}),
        ("AGENTS.md", "The SDK passes `--stream`.", {"a.py": 'run(["llm", "--stream"])'}, {"a.py": "sdk()"}),
        ("AGENTS.md", "Releases run in `$MIX_ENV`.", {"a.js": "use(process.env.MIX_ENV)"}, {"a.js": "use()"}),
        (
            "AGENTS.md",
            "Arrays become `ArrayPack`.",
            {"a.py": "class ArrayPack: ..."},
            {"a.py": "x = []  # an ArrayPack"},
        ),
        (
            "AGENTS.md",
            "The index is `assets/thumbs.json`.",
            {"assets/thumbs.json": "{}", "make.py": 'save("assets/thumbs.json")'},
            {"assets/thumbs.json": None},
        ),
        ("AGENTS.md", "Set up `statusLine`.", {"a.py": 'print(host["statusLine"])'}, {"a.py": "print()"}),
        (
            "AGENTS.md",
            "Reads by a tenant are refused unless its owner has turned them on (1.4.0).",
            *({"Cargo.toml": f'[package]\nversion = "1.{minor}.0"\n'} for minor in (4, 5)),
        ),
        (".claude/skills/draw/SKILL.md", "Draw a box for `OrderList`.", {"a.py": "class OrderList: ..."}, {"a.py": ""}),
    ],
)
def test_a_weak_finding_becomes_unsure_once_it_is_old(repo, time_passes, name, memory, before, after):
    repo.commit({name: memory, "src/app.py": source("app"), **before})
    repo.commit(after)
    assert stilltrue.open().verify().found_something
    time_passes()
    report = stilltrue.open().verify()
    assert (report.found_something, report.unchecked["unsure"]) == (False, 1)


@pytest.mark.parametrize(
    ("memory", "before", "after"),
    [
        ("See `src/old.py`.", {"src/old.py": source("old")}, {"src/old.py": None}),
        ("Read [the guide](src/guide.md).", {}, {}),
        ("Call `load_user()`.", {"a.py": "def load_user(): ..."}, {"a.py": ""}),
        ("Run `make seed`.", {"Makefile": "all:\nseed:\n"}, {"Makefile": "all:\n"}),
        ("Pass `--quick`.", *({"a.py": f'add_argument("--{flag}", help="skip checks")'} for flag in ("quick", "fast"))),
        ("Version: 1.4.0", *({"Cargo.toml": f'[package]\nversion = "1.{minor}.0"\n'} for minor in (4, 5))),
    ],
)
def test_a_firm_finding_stays_however_old(repo, time_passes, memory, before, after):
    repo.commit({"AGENTS.md": memory, "src/app.py": source("app"), **before})
    repo.commit(after)
    time_passes()
    assert len(findings()) == 1


@pytest.mark.parametrize(
    ("memory", "before", "after"),
    [
        ("Label it `needs-triage`.", {"a.js": 'label("needs-triage");'}, {"a.js": "run();"}),
        ("Name a handler after its event, e.g. `OrderPaid`.", {"a.py": "class OrderPaid: ..."}, {"a.py": ""}),
        ("The linter reads rules.toml.", {"rules.toml": "a = 1"}, {"rules.toml": None}),
        ("```sh\npython src/app.py recipe.yaml\n```", {"recipe.yaml": "a: 1"}, {"recipe.yaml": None}),
        ("See `tax.py`.", {"tax.py": source("tax")}, {"tax.py": None, "src/tax.py": source("tax")}),
        ("Betas are in `beta.json`.", {"beta.json": "{}", "bump.js": 'write("beta.json");'}, {"beta.json": None}),
        ("It needs httpx 0.25+.", *({"requirements.txt": f"httpx>=0.{minor}\n"} for minor in (25, 27))),
    ],
)
def test_slight_evidence_counts_for_five_commits(repo, memory, before, after):
    repo.commit({"AGENTS.md": memory, "src/app.py": source("app"), **before})
    repo.commit(after)
    for _ in range(4):
        repo.git("commit", "-q", "--allow-empty", "-m", "Other work")
    assert [confidence for _, confidence, _ in findings().values()] == ["likely"]
    repo.git("commit", "-q", "--allow-empty", "-m", "Other work")
    report = stilltrue.open().verify()
    assert (report.found_something, report.unchecked["unsure"]) == (False, 1)


@pytest.mark.parametrize(
    ("memory", "stays"),
    [
        (
            "To read a file as a module loads, as `src/old.py` does, breaks the bundle in ways that take us days.",
            0,
        ),
        (
            "To read a file as a module loads, as [this](src/old.py) does, breaks it in ways that take us days.",
            1,
        ),
        ("Do not let anything but the app import from `src/old.py`.", 0),
    ],
)
def test_a_name_that_is_gone_from_a_story_lapses_unless_it_is_a_link(written_then_deleted, time_passes, memory, stays):
    written_then_deleted(memory)
    assert len(findings()) == 1
    time_passes()
    assert len(findings()) == stays


def test_an_agents_own_story_does_not_lapse(written_then_deleted, time_passes):
    story = "To read a file as a module loads, as `src/old.py` does, breaks the bundle in ways that take us days."
    written_then_deleted(story, "notes/bundle.md")
    time_passes()
    assert list(findings("notes")) == ["src/old.py"]


def test_a_folder_that_is_named_after_its_removal_is_known_to_be_gone(repo):
    repo.commit({"app/models/user.py": source("user"), "app/main.py": source("main")})
    repo.commit({"app/models/user.py": None})
    repo.commit({"AGENTS.md": "モデルは標準の `app/models/` ではない。"})
    assert findings() == {}


def test_a_nested_memory_names_paths_from_its_package(repo):
    note = {"src/ui/AGENTS.md": "Unit tests are in `src/test/`."}
    files = {"src/test/a.py": source("a"), "src/ui/b.py": source("b"), **note}
    repo.commit(files)
    repo.commit(dict.fromkeys(files) | {f"core/{path}": text for path, text in files.items()})
    assert findings("core/src/ui/AGENTS.md") == {}


def test_a_file_that_the_clone_could_not_check_out_is_not_deleted(repo):
    repo.commit({"AGENTS.md": "Link `src/tables.c`.", "src/tables.c": "int table[];", "src/app.py": source("app")})
    blob = repo.git("rev-parse", "HEAD:src/tables.c")
    (repo.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    (repo.root / "src/tables.c").unlink()
    assert findings() == {}


@pytest.mark.parametrize(("label", "expected"), [("`src/app.py`", []), ("the app", ["../src/app.py"])])
def test_a_link_of_the_wrong_depth_misleads_nobody_if_its_label_is_the_path(repo, label, expected):
    repo.commit({"notes/deep/a.md": f"Start at [{label}](../src/app.py).", "src/app.py": source("app")})
    assert list(findings("notes")) == expected


@pytest.mark.parametrize(
    ("name", "is_a_record"),
    [
        *((name, True) for name in ("decisionLog", "activeContext", "ImplementationPlan", "tasks/TECH-015-refunds")),
        *((name, True) for name in ("ChangeLog", "WorkLog", "DevLog/parser")),
        *((name, False) for name in ("techContext", "tasks/s3-upload")),
    ],
)
def test_a_memory_banks_records_of_work_tell_of_their_time(written_then_deleted, name, is_a_record):
    written_then_deleted("- Parsing belongs in `src/old.py`.", f"memory-bank/{name}.md")
    assert bool(findings("memory-bank")) != is_a_record


def test_paths_are_read_from_the_folder_that_their_move_told_of(repo):
    note = "Start at `src/app.py`.\n"
    repo.commit({"AGENTS.md": note, "src/app.py": source("app")})
    told = f"Paths here are from `core/`.\n\n{note}"
    repo.commit({"AGENTS.md": told, "src/app.py": None, "core/src/app.py": source("app")})
    assert findings() == {}


def test_a_skills_emptied_folder_of_plans_is_no_finding(repo):
    repo.commit({".claude/commands/build.md": "Read `thoughts/plans/` first.", "thoughts/plans/a.md": "Do it."})
    repo.git("rm", "-rq", "thoughts")
    repo.commit({"app.py": source("app")})
    assert not stilltrue.open().verify().found_something


@pytest.mark.parametrize(
    ("memory", "is_a_report"),
    [
        ("# Parser\n\nCompleted the rewrite.\n\n## Files modified\n\n- `src/old.py` parses", True),
        ("# Parser week, 7 November 2024\n\n" + "✅ done\n" * 5 + "\n`src/old.py` parses.", True),
        ("# Pull requests\n\n`src/old.py` parses.\n\n## Files modified\n\nList them." + "\n✅ do" * 5, False),
        ("# Style summary\n\n`src/old.py` parses." + "\n✅ do" * 5, False),
    ],
)
def test_it_takes_two_marks_to_make_a_report_of_finished_work(written_then_deleted, memory, is_a_report):
    written_then_deleted(memory, "notes/parser.md")
    assert bool(findings("notes")) != is_a_report


@pytest.mark.parametrize(
    "entry", ["spool/  # empty for now", "a.c/h", "a.c/.h", "tests/- checks"], ids=lambda entry: entry.split()[0]
)
def test_an_entry_that_git_has_under_another_spelling_or_cannot_hold(repo, entry):
    files = {f"src/{name}": "x" for name in ("a.c", "b.c", "c.c", "d.c", "e.c", "f.c", "tests/t.c")}
    drawn = "".join(f"├── {name}.c\n" for name in "bcdef")
    repo.commit(files | {"AGENTS.md": f"```\nsrc/\n{drawn}└── {entry}\n```"})
    assert findings() == {}


def test_a_tree_in_the_home_folder_is_not_ours(repo):
    repo.commit({"AGENTS.md": "```\n~/.dock/\n├── logs/\n└── models/\n```", "app/models/a.py": source("a")})
    repo.commit({"app/models/a.py": None, "app/shapes/a.py": source("a")})
    assert findings() == {}


@pytest.mark.parametrize(("strangers", "expected"), [(2, ["src/jobs/"]), (3, [])])
def test_among_many_strange_names_one_more_is_no_mistake(repo, strangers, expected):
    others = ", ".join(f"`use{name}`" for name in ("Query", "Store", "Theme")[:strangers])
    repo.commit({"AGENTS.md": f"Jobs are in `src/jobs/`. Call {others}.", "src/app.py": source("app")})
    assert list(findings()) == expected


def test_an_old_finding_is_unsure_if_its_author_reworded_the_sentence_and_kept_the_name(
    repo, written_then_deleted, time_passes
):
    written_then_deleted("Parsing is in `src/old.py`.")
    repo.commit({"AGENTS.md": "Your own project gets its parser in `src/old.py`."})
    assert list(findings()) == ["src/old.py"]
    time_passes()
    assert findings() == {}


def test_a_name_in_a_file_that_only_left_git_is_not_missing(repo):
    repo.commit({"AGENTS.md": "Read `feature_dir()`.", "kit/paths.py": "def feature_dir(): ...", "a.py": "x = 1"})
    repo.commit({"kit/paths.py": None, ".gitignore": "kit/\n"})
    assert findings() == {}


def test_a_subcommand_that_went_from_a_switch_into_a_table_is_still_there(repo):
    repo.commit({"AGENTS.md": "Run `pier pull`.", "go.mod": "module a/pier\n", "main.go": 'case "pull":\n\tpull()\n'})
    repo.commit({"main.go": 'var verbs = map[string]func(){\n\t"pull": pull,\n}\n'})
    assert findings() == {}


TASK = '[tasks.lint]\nrun = "ruff check"\n'


@pytest.mark.parametrize(
    ("name", "memory", "before", "after"),
    [
        ("AGENTS.md", "It uses [cobra](github.com/spf13/cobra).", {}, {}),
        ("AGENTS.md", "```\nsrc/\n├── app.py\n└── (auth)/\n    └── home.py\n```", {"src/(auth)/home.py": "a"}, {}),
        (
            "AGENTS.md",
            "See [`demo/a.py`](web/demo/a.py).",
            {"demo/a.py": "a"},
            {"demo/a.py": None, "web/demo/a.py": "a"},
        ),
        ("AGENTS.md", "`src/` ships three ways.", {"src/b.py": "b", "src/c.py": "c"}, {"src/d.py": "d"}),
        (
            "AGENTS.md",
            "`SEED_USERS` seeds (default: true).",
            *({"c.yml": f'SEED_USERS: "{on}"'} for on in ("true", "on")),
        ),
        ("AGENTS.md", "Run `mise run lint`.", {".mise.toml": TASK}, {".mise.toml": None, ".mise/config.toml": TASK}),
        (
            "AGENTS.md",
            "| `old/a.py` | `new/a.py` |",
            {"src/old/a.py": "a"},
            {"src/old/a.py": None, "src/new/a.py": "a"},
        ),
        (
            "AGENTS.md",
            "`src/` has Svelte 3 stores.",
            {"package.json": '{"dependencies": {"svelte": "3"}}', "src/b.py": "b", "src/c.py": "c"},
            {"src/d.py": "d"},
        ),
        ("AGENTS.md", "- **1.4.0** - First release", *({"Cargo.toml": f'version = "1.{n}.0"\n'} for n in (4, 5))),
        ("papers/AGENTS.md", "Build yours with `just pdf`.", {"justfile": "test:\n  true\n"}, {}),
        (
            "core/AGENTS.md",
            "It needs Node 18.",
            {"core/package.json": "{}", "site/package.json": '{"engines": {"node": "18"}}'},
            {"site/package.json": '{"engines": {"node": "22"}}'},
        ),
    ],
    ids="no-scheme route-group label ways respelled mise table-of-moves library history nested sibling".split(),
)
def test_a_line_that_is_easily_misread_is_no_finding(repo, name, memory, before, after):
    repo.commit({name: memory, "src/app.py": source("app"), **before})
    repo.commit(after | {"other.txt": "Other work."})
    assert findings(name) == {}


@pytest.mark.parametrize(
    ("memory", "old", "new"),
    [
        ("Run `pnpm -C web test lib/a.test.ts`.", "lib/a.test.ts", "web/lib/a.test.ts"),
        ("Run `pnpm --filter @shop/web test lib/a.test.ts`.", "lib/a.test.ts", "web/lib/a.test.ts"),
        ("Import from `src/index.js`.", "src/index.js", "src/index.ts"),
    ],
)
def test_a_path_that_still_leads_to_its_moved_file_is_no_finding(repo, memory, old, new):
    repo.commit({"AGENTS.md": memory, old: source("moving")})
    repo.commit({old: None, new: source("moving")})
    assert findings() == {}


@pytest.mark.parametrize(
    ("name", "memory"),
    [
        ("AGENTS.md", "The registers are PORT_CONFIG and the others."),
        ("AGENTS.md", "**Do not:**\n\n- Put tasks in `src/old.py`"),
        ("legacy/AGENTS.md", "See `src/old.py`."),
        ("app-template/AGENTS.md", "See `src/old.py`."),
        ("AGENTS.md", "The outage (2026-05-20) came from `src/old.py`."),
    ],
)
def test_prose_a_ban_a_dated_sentence_and_a_shelved_note_count_for_five_commits(repo, name, memory):
    repo.commit({name: memory, "src/old.py": "PORT_CONFIG = 1\n", "src/app.py": source("app")})
    repo.commit({"src/old.py": None})
    assert len(findings(name)) == 1
    for number in range(5):
        repo.commit({f"notes{number}.txt": "Other work."})
    assert findings(name) == {}


@pytest.mark.parametrize(("verb", "stays"), [("Write the plan to", False), ("Read the plan in", True)])
def test_a_page_that_the_agent_is_told_to_write_lapses(repo, time_passes, verb, stays):
    repo.commit({"AGENTS.md": f"{verb} `tasks/next.md`.", "tasks/next.md": "Ship.", "tasks/run.py": source("run")})
    repo.commit({"tasks/next.md": None})
    time_passes()
    assert bool(findings()) == stays


def test_a_real_file_after_such_as_does_not_lapse(written_then_deleted, time_passes):
    written_then_deleted("The lane has root files such as `src/old.py`.")
    time_passes()
    assert list(findings()) == ["src/old.py"]


def test_a_sentence_is_not_taken_for_reworded_because_its_name_stands_just_before_it(repo):
    filler = "It is short and has no state of its own."
    memory = f"See `src/old.py`. {filler}\n\nWhat `src/old.py` parses was agreed with the billing team last year.\n"
    repo.commit({"AGENTS.md": memory, "src/old.py": source("old"), "src/app.py": source("app")})
    repo.commit({"src/old.py": None})
    assert [finding.line for finding in stilltrue.open().verify().memories[0].findings] == [1, 3]
