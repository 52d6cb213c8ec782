"""Symbols, flags and environment variables."""

import pytest

from helpers.checking import findings, memory_of, references, statuses

GONE = ("missing", "proven", None)


@pytest.mark.parametrize(
    ("path", "definition", "comment"),
    [
        ("a.py", "def load_user(id):\n    pass\n", '"""Replaces load_user."""\n# load_user\n'),
        ("a.ts", "export const load_user = (id) => id;\n", "/**\n * load_user\n */\nlet a = 1; // load_user\n"),
        ("a.go", "func (s *Store) load_user(id int) {\n}\n", "// load_user\n"),
        ("a.rs", "pub fn load_user() {}\n", "/// load_user\n"),
        ("A.java", "  public User load_user(int id) {\n  }\n", "/* load_user */\n"),
        ("a.rb", "def self.load_user\nend\n", "# load_user\n"),
        ("a.sh", "load_user() { true; }\n", "# load_user\n"),
        ("a.sql", "CREATE TABLE load_user (id int);\n", "-- load_user\n"),
    ],
)
def test_a_name_left_only_in_a_comment_or_a_doc_is_missing(repo, path, definition, comment):
    repo.commit({"AGENTS.md": "Call `load_user()` first.", path: definition})
    assert statuses() == {"load_user()": "ok"}
    commit = repo.commit({path: comment + "load_users = 1\n", "docs/users.md": "`load_user` loads one."})
    finding = references()["load_user()"]
    assert (finding.status, finding.confidence, finding.commit) == ("missing", "proven", commit)
    assert "comment" in finding.reason


def test_a_glob_in_a_string_opens_no_comment(repo):
    repo.commit({"AGENTS.md": "Call `loadUser`.", "a.ts": 'const g = "src/*";\nconst u = "http://x"; loadUser();\n'})
    assert statuses() == {"loadUser": "ok"}


def test_a_symbol_that_changed_file_is_ok_and_its_last_removal_is_blamed(repo):
    repo.commit({"AGENTS.md": "`UserStore.find_one` is slow.", "a.py": "class UserStore:\n    def find_one(): ...\n"})
    repo.commit({"a.py": "x = 1\n", "b.py": "class UserStore:\n    def find_one(): ...\n"})
    assert statuses() == {"UserStore.find_one": "ok"}
    commit = repo.commit({"b.py": "class UserStore:\n    pass\n"})
    assert references()["UserStore.find_one"].commit == commit


def test_a_librarys_names_raise_nothing(repo):
    repo.commit({"AGENTS.md": "Prefer `useMemo` to `useCallback`, as on GitHub.", "a.ts": "const a = useMemo(f);\n"})
    repo.commit({"a.ts": "const a = f();\n"})
    assert statuses() == {"useMemo": "uncheckable", "useCallback": "uncheckable"}


def test_a_name_that_never_existed_is_unsure_among_names_that_are_ours(repo):
    names = [f"{verb}_task" for verb in ("create", "delete", "update", "start", "close")]
    tools = "\n".join(f"- `{name}`: a tool" for name in (*names, "list_tasks"))
    repo.commit({"AGENTS.md": tools, "tools.py": "".join(f"def {name}(): ...\n" for name in names)})
    found = references()["list_tasks"]
    assert (found.status, found.confidence, found.doubt) == ("uncheckable", None, "unsure")


def test_a_name_that_was_used_all_over_is_traced_to_its_definition(repo):
    callers = {f"app/a{number:02}.ts": f"await this.ensureOpen({number});\n" for number in range(20)}
    base = {"lib/base.ts": "class Base {\n  protected ensureOpen() {\n  }\n}\n"}
    repo.commit(callers | base | {"AGENTS.md": "Call `ensureOpen()` first."})
    repo.commit(dict.fromkeys(callers | base, "run();\n"))
    assert statuses() == {"ensureOpen()": "missing"}


@pytest.mark.parametrize(
    ("rest", "status"),
    [
        ({"app/log.py": 'print("the old load_user step is over")\n'}, "missing"),
        ({"tests/test_users.py": 'assert not hasattr(users, "load_user")\n'}, "missing"),
        ({"app/jobs.py": 'handler = getattr(plugin, "load_user")\n'}, "ok"),
        ({"tests/test_users.py": "from accounts import load_user\nload_user()\n"}, "ok"),
        ({"app/page.js": "show(`hello ${ load_user() } there`);\n"}, "ok"),
        ({"tests/helpers.py": "def load_user(): ...\n"}, "ok"),
    ],
)
def test_a_message_or_a_test_does_not_keep_a_name_alive(repo, rest, status):
    repo.commit({"AGENTS.md": "Call `load_user()`.", "app/users.py": "def load_user(): ...\n"})
    repo.commit({"app/users.py": "x = 1\n", **rest})
    assert statuses() == {"load_user()": status}


@pytest.mark.parametrize(
    "declaration",
    ['parser.add_argument("--dry-run")\n', 'flags.Bool("dry-run", false)\n', "struct Cli {\n    dry_run: bool,\n}\n"],
)
def test_a_removed_flag_is_missing(repo, declaration):
    memory = "Try it with `--dry-run`.\n\n```sh\ngit push --force-with-lease\n```"
    repo.commit({"AGENTS.md": memory, "cli.rs": declaration})
    assert statuses()["--dry-run"] == "ok"
    repo.commit({"cli.rs": "fn main() {}\n"})
    assert findings() == {"--dry-run": GONE}


@pytest.mark.parametrize(
    "memory", ["The `APP_TOKEN` environment variable.", "Read from `$APP_TOKEN`.", "```sh\nAPP_TOKEN=x ./run\n```"]
)
def test_a_removed_environment_variable_is_missing(repo, memory):
    repo.commit({"AGENTS.md": memory, "run": "x", "a.py": 'token = os.environ["APP_TOKEN"]\n'})
    repo.commit({"a.py": 'token = os.environ["APP_KEY"]\n'})
    assert findings() == {"APP_TOKEN": ("missing", "proven", "APP_KEY")}
    assert references()["APP_TOKEN"].kind == "env"


def test_only_an_edit_to_the_cited_part_is_a_change(repo):
    code = "def send_mail():\n    return {}\n\n\ndef other():\n    return {}\n"
    repo.commit({"AGENTS.md": "`send_mail` tries twice.", "mail.py": code.format(2, 1)})
    repo.commit({"mail.py": "import os\n\n" + code.format(2, 99)})
    assert statuses() == {"send_mail": "ok"}
    repo.commit({"mail.py": code.format(5, 99)})
    memory = memory_of()
    assert (memory.status, memory.verdict, memory.findings) == ("changed", None, [])


def test_cited_lines_that_only_shifted_have_not_changed(repo):
    repo.commit({"AGENTS.md": "The limit is at `a.py:2`.", "a.py": "one = 1\ntwo = 2\n"})
    repo.commit({"a.py": "zero = 0\none = 1\ntwo = 2\n"})
    assert statuses() == {"a.py": "ok"}
    repo.commit({"a.py": "zero = 0\none = 1\ntwo = 22\n"})
    assert statuses() == {"a.py": "changed"}


def test_an_ordinary_word_is_a_name_where_the_text_says_so(repo):
    memory = "The `login` function signs in. `RETRIES` bounds it. Send a `POST`, or say `hello`."
    repo.commit({"AGENTS.md": memory, "a.py": "RETRIES = 1\nhello = 2\n\ndef login(): ...\n"})
    repo.commit({"a.py": "x = 1\n"})
    assert statuses() == {"login": "missing", "RETRIES": "missing"}


@pytest.mark.parametrize(
    ("command", "is_ours"),
    [
        *(
            (command, False)
            for command in ("go test", "uv sync", "uv run pytest", "make all", "cargo build", "other sync")
        ),
        *((command, True) for command in ("python cli.py", "uv run app", "cargo run --", "app sync")),
    ],
)
def test_a_flag_is_ours_only_if_it_is_passed_to_our_code(repo, command, is_ours):
    repo.write({"pyproject.toml": '[project.scripts]\napp = "cli:main"\n'})
    repo.commit({"AGENTS.md": f"Run `{command} --all-targets`.", "cli.py": 'add("--all-targets")\n'})
    repo.commit({"cli.py": "x = 1\n"})
    assert ("--all-targets" in findings()) == is_ours


@pytest.mark.parametrize(
    "memory",
    [
        "Use `gh issue create --body-file`; escaped newlines break in `--body`.",
        "Run `coord status --json`, then `coord show --batch-id 1 --json`.",
        "- `load_user()`\n- `save_user()`\n- `dap_summary()`",
    ],
)
def test_another_programs_flags_and_names_made_from_paths_raise_nothing(repo, memory):
    code = 'add("--json")\ndef load_user(): ...\ndef save_user(): ...\n'
    repo.commit({"AGENTS.md": memory, "a.py": code + 'run("gh", "--body")', "tools/dap/summary.js": "run()"})
    repo.commit({"a.py": code})
    assert findings() == {}
