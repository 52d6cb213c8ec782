"""Any word or number that one of the newest commits took out of the code, or swapped for another."""

import pytest

import stilltrue
from helpers.checking import findings
from helpers.common import source

REST = {f"src/{name}.py": source(name) for name in ("main", "cart", "tax")}


def lines(line, times=3):
    return "".join(f"{line.replace('#', str(number))}\n" for number in range(times))


def spread(line, folder="src"):
    return {f"{folder}/{name}.py": lines(line.replace("#", f"{name}#")) for name in "abc"}


def swap(repo, note, files, old, new, kept=None):
    repo.commit({"AGENTS.md": f"{note}\n", **REST, **files, **(kept or {})})
    repo.commit({path: text.replace(old, new) for path, text in files.items()})


SWAPPED = {
    "minimum version": ("MSRV is {}.", {"Cargo.toml": '[package]\nrust-version = "{}"\n'}, "1.85", "1.88"),
    "number by its label": ("Kotlin, JVM {}", {"build.kts": "jvmToolchain({})\nretries(17, later)\n"}, "17", "21"),
    "name of two words": ("Headings use {}.", {"theme.js": lines('font#("{}", size#);')}, "Outfit", "Space Grotesk"),
    "colour": ("The accent is #{}.", {"theme.css": lines(".a# { color: @{}; }").replace("@", "#")}, "5c6ee6", "3b82f6"),
    "number that its sentence echoes": (
        "The length of a file of production code: ≤ {}.",
        {"file-length.toml": "production = [{}]\n"},
        "800",
        "950",
    ),
    "number that grew a part": ("We are at {}.", {"build.cmake": "project(Pier {})\n"}, "0.7.17", "0.7.17.1"),
    "word in a command": ("Branch from `{}`.", {"ci.yml": lines("job#: checkout {} now")}, "devel", "trunk"),
    "word in prose": ("Alerts go through {}.", spread('run_#("{}", now)'), "watchctl", "beacon"),
}


@pytest.mark.parametrize(("note", "files", "old", "new"), SWAPPED.values(), ids=SWAPPED)
def test_a_swap_is_found_and_repaired(repo, cli, note, files, old, new):
    swap(repo, note.format(old), {path: text.replace("{}", old) for path, text in files.items()}, old, new)
    assert findings() == {old: ("differs", "likely", new)}
    cli("fix")
    assert repo.read("AGENTS.md") == f"{note.format(new)}\n"
    assert findings() == {}


def test_a_renamed_key_is_found_though_an_alias_keeps_its_old_name(repo):
    alias = {"src/options.py": 'ALIASES = {"pool_config": None}\n'}
    swap(repo, "Pass `pool_config`.", spread("open_#(pool_config=settings)"), "pool_config", "link_config", alias)
    assert findings() == {"pool_config": ("differs", "likely", "link_config")}


def test_a_rename_is_followed_though_generated_docs_keep_the_old_name(repo):
    docs = {f"docs/{number}.html": lines("<p>pool_config #</p>") for number in range(12)}
    swap(repo, "Pass `pool_config`.", spread("open_#(pool_config=settings)"), "pool_config", "link_config", docs)
    assert findings() == {"pool_config": ("differs", "likely", "link_config")}


def test_a_word_that_is_still_all_over_the_code_is_in_use_whatever_it_lost(repo):
    def files(folder, many):
        return {f"{folder}/{n}.py": lines(f'show_{n}_#("Harbour", {folder})', 30) for n in range(many)}

    swap(repo, "The app is called Harbour.", files("fork", 25), "Harbour", "Ghost", files("app", 12))
    assert findings() == {}


def test_a_piece_of_a_longer_path_is_not_rewritten(repo, cli):
    note = "Factories are in `api/Shop/Shop.Seed/XFactory.cs`."
    swap(repo, note, spread('build_#("api/Shop/Shop.Web")'), "Shop/Shop", "Shop/src/Shop")
    cli("fix")
    assert repo.read("AGENTS.md") == f"{note}\n"


def test_the_last_step_of_a_rename_is_followed_though_the_new_name_was_in_use(repo):
    files = {path: f'# beacon\nname("beacon")\n{text}' for path, text in spread('run_#("watchctl", now)').items()}
    swap(repo, "Start `watchctl serve`.", files, "watchctl", "beacon")
    assert findings() == {"watchctl": ("differs", "likely", "beacon")}


def test_a_table_is_gone_when_only_its_migrations_have_it(repo):
    files, past = (
        spread('rows_#("select id from day_shifts where #")'),
        {"migrations/1.sql": "CREATE TABLE day_shifts ();"},
    )
    repo.commit({"AGENTS.md": "Shifts are kept in `day_shifts`.\n", **REST, **files, **past})
    repo.commit(dict.fromkeys(files, "pass\n"))
    assert findings() == {"day_shifts": ("missing", "likely", None)}


def test_a_name_that_much_code_still_has_is_reported_and_not_replaced(repo):
    kept = {"src/old.py": lines("close_#(pool_config=settings)", 4)}
    swap(repo, "Pass `pool_config`.", spread("open_#(pool_config=settings)"), "pool_config", "link_config", kept)
    assert findings() == {"pool_config": ("differs", "likely", None)}


def test_a_feature_that_went_with_its_folder_is_found_until_it_lapses(repo):
    files = spread("Wails.bind_#(window)", "src/wails")
    repo.commit({"AGENTS.md": "Check the CLI, the Wails methods and the routes.\n", **REST, **files})
    repo.commit(dict.fromkeys(files))
    assert findings() == {"Wails": ("missing", "likely", None)}
    workspace = stilltrue.open("AGENTS.md")
    (memory,) = workspace.verify().memories
    for number in range(5):
        repo.commit({f"notes{number}.txt": "Other work."})
    assert findings() == {}
    assert [list(one.warnings) for one in workspace.recheck([(memory.store, memory.path)])] == [[]]


@pytest.mark.parametrize(
    ("note", "files", "old", "new"),
    [
        ("Logic runs at 60 FPS.", {"game.py": "ROUND_SECONDS = 60\n"}, "60", "10"),
        ("Streaming works since 2.4.", {"build.sh": "install relay 2.4\n"}, "2.4", "2.5"),
        ("There are ~22 tools.", {"tools.py": "TOOL_COUNT = 22\n"}, "22", "23"),
        ("Each section has a header of one line.", {"zip.py": lines("check#(header, size)")}, "header", "magic"),
        ("Never `catch` it all.", spread("catch # (error)"), "catch", ""),
        ("We follow Semantic Versioning 2.0.0.", {"pins.cfg": "left-pad = 2.0.0\n"}, "2.0.0", "2.1.0"),
        ("Batch 10,000 rows.", {"job.py": "run(rows, batch=10)\n"}, "10", "25"),
        ("Session timeout: 30 minutes.", {"web.py": "get(url, timeout=30)\n"}, "30", "60"),
        ("Show the result before you commit.", spread("result = run_#(x, y)"), "result", "outcome"),
        ("Use `mode_fast`.", spread("run_#(mode_fast)", "tests"), "mode_fast", "mode_quick"),
    ],
    ids=[
        "number of something else",
        "dated event",
        "estimate",
        "local name",
        "keyword",
        "round version",
        "thousands",
        "one shared word",
        "variable",
        "only in tests",
    ],
)
def test_a_word_that_the_sentence_only_shares_is_left_alone(repo, note, files, old, new):
    swap(repo, note, files, old, new, {"tests/kept.py": "mode_fast = 1\n"})
    assert findings() == {}


def test_a_sentence_that_was_written_after_the_change_is_left_alone(repo):
    swap(repo, "Branch from `devel`.", {"ci.yml": lines("job#: checkout devel now")}, "devel", "trunk")
    repo.commit({"AGENTS.md": "Old forks still track `devel`.\n"})
    assert findings() == {}


@pytest.mark.parametrize("versions", ["3.1, 3.2 and later", "3.1 / 3.2", "3.1-3.3"])
def test_one_of_several_versions_is_not_replaced(repo, cli, versions):
    note = f"It supports Ruby {versions}.\n"
    swap(repo, note.strip(), {"ci.sh": "use ruby 3.1\n"}, "3.1", "3.4")
    assert list(findings()) == ["3.1"]
    cli("fix")
    assert repo.read("AGENTS.md") == note


@pytest.mark.parametrize(
    ("note", "line"),
    [
        ("It is `harbour-one`.", "mysql --password harbour-one db#"),
        ("Staging uses `harbour-one`.", 'connect#(auth=("admin", "harbour-one"))'),
        ("Tests use `harbour-one`.", 'connect#(db_password="harbour-one")'),
        ("The password is harbour-one.", "# = 'harbour-one'"),
    ],
)
def test_a_password_that_no_detector_knows_is_neither_shown_nor_copied(repo, cli, note, line):
    swap(repo, note, {"db.py": lines(f"x{line}")}, "harbour-one", "harbour-two")
    for command in (["verify"], ["verify", "--json"], ["explain", "AGENTS.md"], ["fix"]):
        assert "harbour-two" not in cli(*command).out
    assert repo.read("AGENTS.md") == f"{note}\n"


def test_a_module_is_followed_by_its_bare_name(repo, cli):
    repo.commit({"AGENTS.md": "Build carts with `cartTestHelpers`.\n", "test/cartTestHelpers.ts": source("helpers")})
    repo.commit({"test/cartTestHelpers.ts": None, "test/cart-helpers.ts": source("helpers")})
    cli("fix")
    assert repo.read("AGENTS.md") == "Build carts with `cart-helpers`.\n"


def test_a_definition_that_left_the_named_file_is_found_though_the_file_still_uses_it(repo):
    limit = "def limit_of(plan):\n    return plan.seats * 2\n"
    repo.commit({"AGENTS.md": "`limit_of` is in `src/api.py`.\n", "src/api.py": f"{limit}print(limit_of(plan))\n"})
    repo.commit({"src/api.py": "from plans import limit_of\nprint(limit_of(plan))\n", "src/plans.py": limit})
    assert findings() == {"limit_of": ("differs", "likely", "src/plans.py")}


@pytest.mark.parametrize(("commits", "flag"), [(1, "--fast"), (21, "--quick")])
def test_a_name_that_was_only_much_like_another_is_followed_while_that_is_recent(repo, cli, commits, flag):
    swap(repo, "Pass `--quick`.", {"a.py": 'add_argument("--quick", help="skip checks")'}, "quick", "fast")
    for _ in range(commits):
        repo.git("commit", "-q", "--allow-empty", "-m", "Other work")
    cli("fix")
    assert repo.read("AGENTS.md") == f"Pass `{flag}`.\n"


@pytest.mark.parametrize("home", ["src/helper.py", "src/migrate.py"])
def test_a_key_that_one_line_still_reads_is_not_gone(repo, home):
    repo.commit({"AGENTS.md": "- `retry_after` is honoured.\n", "src/a.py": lines('get("retry_after", #)', 12), **REST})
    repo.commit({"src/a.py": "run()\n", home: 'wait(reply["retry_after"])\n'})
    assert findings() == {}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_code_in_another_encoding_gives_the_same_finding(repo, encoding):
    for version in ("3.1", "3.2"):
        (repo.root / "ci.sh").write_bytes(f"use ruby {version}\r\n".encode(encoding))
        repo.commit({"AGENTS.md": "CI runs Ruby 3.1.\n"})
    assert findings() == {"3.1": ("differs", "likely", "3.2")}
