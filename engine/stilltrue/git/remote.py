"""The only git commands that use the network. They reach one URL, with a token that no process listing shows."""

import base64
import os
import subprocess
from dataclasses import dataclass, field

from stilltrue.git.repo import COMMAND, Repo, environment, finish


@dataclass(frozen=True)
class Remote:
    repo: Repo
    url: str
    token: str = field(repr=False)

    def tip(self, branch: str) -> str:
        """Empty if there is no such branch."""
        ref = f"refs/heads/{branch}"
        listed = (line.split("\t") for line in self._run("ls-remote", self.url, ref).splitlines())
        return next((commit for commit, name in listed if name == ref), "")

    def fetch(self, branch: str, into: str) -> None:
        nothing_else = ("--no-tags", "--no-prune", "--no-recurse-submodules", "--no-write-fetch-head")
        self._run("fetch", "--quiet", *nothing_else, self.url, f"+refs/heads/{branch}:{into}")

    def push(self, branch: str, old: str, new: str) -> None:
        """Compare and swap. Empty stands for no branch, so this also creates and deletes."""
        ref = f"refs/heads/{branch}"
        despite_config = ("--no-follow-tags", "--no-signed", "--recurse-submodules=no")
        self._run("push", "--quiet", *despite_config, f"--force-with-lease={ref}:{old}", self.url, f"{new}:{ref}")

    def _run(self, *args: str) -> str:
        command, pipe = [*COMMAND, "-C", str(self.repo.root), *args], subprocess.PIPE
        process = subprocess.Popen(command, env=self._environment(), stdin=pipe, stdout=pipe, stderr=pipe)
        return os.fsdecode(finish(process, self.repo.root))

    def _environment(self) -> dict[str, str]:
        login = base64.b64encode(f"x-access-token:{self.token}".encode()).decode()
        config = [
            (f"protocol.{self.url.partition(':')[0]}.allow", "always"),
            (f"url.{self.url}.insteadOf", self.url),  # the longest match wins, so no rule sends us elsewhere
            (f"url.{self.url}.pushInsteadOf", self.url),
            (f"http.{self.url}.followRedirects", "false"),  # git would take the header along
            (f"http.{self.url}.extraHeader", ""),  # drops the one that actions/checkout leaves
            (f"http.{self.url}.extraHeader", f"Authorization: Basic {login}"),
            ("credential.helper", ""),
        ]
        variables = environment() | {"GIT_CONFIG_COUNT": str(len(config)), "GIT_ASKPASS": ""}
        for number, (key, value) in enumerate(config):
            variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        return variables
