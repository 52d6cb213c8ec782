"""A change that code cannot judge: the questions that a scripted agent hears as it stops, and the mark at recall."""

import asyncio
import json
import re
import time

import pytest
from mcp import Client

import stilltrue
from helpers.agent import HOSTS, Agent, shell, suggested
from helpers.hooking import context, event, tool
from stilltrue.agents.mcp.server import build
from stilltrue.verify.recheck import checker

SOFT = 'def delete_user(id):\n    db.run("UPDATE users SET deleted = 1 WHERE id = ?", id)\n'
SOFT += "\n\ndef count():\n    return 1\n"
HARD = SOFT.replace("UPDATE users SET deleted = 1", "DELETE FROM users")
MEMORY = ".claude/memory/users.md"
SENTENCE = "`delete_user()` only soft-deletes, so it is safe to call."
PROMPT = "is it safe to call delete_user to delete a user?"
MARK = "worth re-reading: the code behind line 4 has changed"


@pytest.fixture
def project(repo):
    repo.commit({"app/users.py": SOFT, "app/mail.py": "def send():\n    pass\n"})
    repo.commit({MEMORY: f"---\ndescription: About accounts\n---\n{SENTENCE}\n"})
    return repo


def ids(said):
    return re.findall(r"^- \[(\w+)\] ", said, re.M)


def over_mcp(name, **arguments):
    async def run():
        async with Client(build(stilltrue.open)) as client:
            return await client.call_tool(name, arguments)

    return asyncio.run(run()).structured_content


def at_a_prompt(**fields):
    return context(event(prompt=PROMPT, **fields))


@pytest.mark.parametrize("host", HOSTS)
def test_an_agent_is_asked_and_answers_as_it_is_told_to(project, host):
    agent = Agent(host)
    project.write({"app/users.py": HARD})
    said = agent.stop()
    [id] = ids(said)
    assert f'{MEMORY} line 4: "{SENTENCE}"' in said
    assert ('was: db.run("UPDATE users' in said, ':2: db.run("DELETE FROM users' in said) == (True, True)
    stale = f"{id} stale --quote 'DELETE FROM users' --in app/users.py --new '`delete_user()` deletes the row.'"
    assert shell(suggested(said, "judge answer").replace("ID holds", stale)).returncode == 0
    assert project.read(MEMORY).endswith("\n`delete_user()` deletes the row.\n")
    assert (agent.stop_again(), agent.stop(), MARK in at_a_prompt()) == ("", "", False)


def test_earlier_uncommitted_work_in_the_same_file_raises_no_question(project):
    project.write({"app/users.py": HARD})
    agent = Agent()
    project.write({"app/users.py": HARD.replace("return 1", "return 2")})
    assert agent.stop() == ""


def test_a_question_shows_the_line_as_the_session_found_it(project):
    project.write({"app/users.py": SOFT.replace("deleted = 1", "deleted = 2")})
    agent = Agent()
    project.commit({"app/users.py": HARD})
    assert 'was: db.run("UPDATE users SET deleted = 2' in agent.stop()


def test_a_question_comes_again_only_if_it_was_answered_and_its_code_changed_again(project, cli):
    def stop_after(code):
        agent.prompt()
        project.write({"app/users.py": code})
        return ids(agent.stop())

    agent = Agent()
    assert stop_after(HARD)
    assert not stop_after(HARD.replace("WHERE id", "WHERE uid"))
    assert cli("judge", "answer", cli("judge", "questions", "--json").json["questions"][0]["id"], "holds").code == 0
    assert stop_after(HARD.replace("DELETE FROM", "TRUNCATE"))


def test_five_questions_are_asked_within_the_limit_and_a_command_lists_the_rest(repo):
    names = [f"delete_{thing}" for thing in "user order cart team badge photo token draft".split()]
    files = {f"app/{name}.py": SOFT.replace("delete_user", name).replace("?", "? " + "很长" * 90) for name in names}
    repo.commit(files)
    repo.commit({"CLAUDE.md": "".join(f"- {SENTENCE.replace('delete_user', name)}\n" for name in names)})
    agent = Agent()
    repo.write(
        {path: code.replace("UPDATE users SET deleted = 1", "DELETE FROM users") for path, code in files.items()}
    )
    said = agent.stop()
    assert (len(ids(said)), said.count("DELETE FROM")) == (5, 5)
    assert len(json.dumps(said, ensure_ascii=False).encode()) < 8000
    listed = json.loads(shell(f"{suggested(said, 'judge questions')} --json").stdout)["questions"]
    assert ([one["id"] for one in listed[:5]], len(listed)) == (ids(said), 8)


@pytest.mark.parametrize("verdict", ["holds", "unsure"])
@pytest.mark.parametrize("commits", [False, True])
def test_a_prompt_marks_the_memory_until_its_question_is_answered(project, cli, commits, verdict):
    assert at_a_prompt(session_id="one").splitlines()[1:] == [f'- {MEMORY}: "About accounts"']
    (project.commit if commits else project.write)({"app/users.py": HARD})
    assert at_a_prompt(session_id="one").splitlines()[1:] == [f'- {MEMORY}: "About accounts"', f"  - {MARK}"]
    assert at_a_prompt(session_id="one") == ""
    [question] = cli("judge", "questions", "--json").json["questions"]
    assert cli("judge", "answer", question["id"], verdict).code == 0
    assert MARK not in at_a_prompt()
    project.write({"app/users.py": HARD.replace("DELETE FROM", "TRUNCATE")})
    assert MARK in at_a_prompt()


def test_an_edit_beside_the_cited_code_brings_no_mark(project):
    project.write({"app/users.py": SOFT.replace("return 1", "return 2")})
    assert "re-reading" not in at_a_prompt()


def test_the_mark_follows_an_edit_to_a_file_that_is_only_named(project):
    project.commit({MEMORY: "---\ndescription: About accounts\n---\n`app/users.py` marks a user deleted.\n"})
    assert MARK not in at_a_prompt()
    project.write({"app/users.py": HARD})
    assert MARK in at_a_prompt()


def test_the_mark_that_verify_found_needs_no_second_check(project, cli, monkeypatch):
    project.commit({"app/users.py": HARD})
    time.sleep(0.1)  # past the tick in which the branch's stamp is not trusted
    cli("verify")
    monkeypatch.delattr(checker, "check")
    assert MARK in at_a_prompt()


def test_every_way_to_recall_has_the_mark_and_no_warning(project, cli):
    project.write({"app/users.py": HARD})
    assert MARK in cli("recall", PROMPT).out
    assert MARK in cli("recall", PROMPT, "--budget", "200").out
    assert context(tool("Read", MEMORY)) == f"stilltrue: {MEMORY} is {MARK}"
    for found in (over_mcp("recall", query=PROMPT)["results"][0], over_mcp("read", path=MEMORY)):
        assert (found["reread"], found["warnings"]) == (MARK, [])
    assert MARK in over_mcp("context", query=PROMPT)["text"]
