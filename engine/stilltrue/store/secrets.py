"""Spotting credentials in text, so that lint can name them and nothing we print or send holds one."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_SHAPES = {
    "private key": r"-----BEGIN (?:[A-Z]{2,10} ){0,3}PRIVATE KEY(?: BLOCK)?-----(?P<secret>[\w+/=\s\\:,]{40,})",
    "AWS access key": r"\b(?P<secret>(?:AKIA|ASIA)[A-Z0-9]{16})\b",
    "GitHub token": r"\b(?P<secret>gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,})",
    "GitLab token": r"\b(?P<secret>glpat-[\w-]{20,})",
    "stilltrue token": r"\b(?P<secret>stilltrue_[0-9a-f]{48})\b",
    "Slack token": r"\b(?P<secret>xox[abprs]-[A-Za-z0-9-]{20,})",
    "API key": r"\b(?P<secret>sk-(?=[\w-]{0,80}\d)[\w-]{24,}|[sr]k_live_\w{20,}|AIza[\w-]{35})",
    "registry token": r"\b(?P<secret>(?:hf|npm)_[A-Za-z0-9]{32,}|pypi-AgE[\w-]{40,})",
    "signed token": r"(?<![\w-])(?P<secret>eyJ[\w-]{10,2000}\.eyJ[\w-]{10,4000}\.[\w-]{20,})",
    "password in a URL": r"://[^\s:/@]{0,64}:(?P<secret>[^\s/@]{6,128})@(?!localhost|127\.0\.0\.1)",
    "credential": (
        r"(?i:password|passwd|secret|token|api[_-]?key|access[_-]?key|secret[_-]?key|bearer)[\"'`*]{0,3}"
        r"(?: ?[:=] ?| is |(?<=earer) )[\"'`*]{0,3} ?"
        r"(?P<secret>(?=[^\s\"'`]{0,60}\d)[\w+/=!@#%^&~-]{12,200}+)(?![.(]\w)"
    ),
}
_TELLS = {
    "private key": "-----begin",
    "AWS access key": "akia asia",
    "GitHub token": "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_",
    "GitLab token": "glpat-",
    "stilltrue token": "stilltrue_",
    "Slack token": "xox",
    "API key": "sk- k_live_ aiza",
    "registry token": "hf_ npm_ pypi-",
    "signed token": "eyj",
    "password in a URL": "://",
    "credential": "passw secret token key bearer",
}
"""A text without any of these cannot have the shape, and looking for them is twenty times quicker."""
_PLACEHOLDER = re.compile(r"(?i)your|x{4}|\*{3}|[<${]|changeme|placeholder|redacted|^pass(word)?$|^secret$|^(.)\2+$")


class Secret(NamedTuple):
    kind: str
    start: int
    end: int


def find_secrets(text: str) -> Iterator[Secret]:
    seen: set[int] = set()
    lowered = text.lower()
    for kind in (kind for kind in _SHAPES if any(tell in lowered for tell in _TELLS[kind].split())):
        for found in re.finditer(_SHAPES[kind], text):
            start, end = found.span("secret")
            if start not in seen and (kind == "private key" or not _PLACEHOLDER.search(found["secret"])):
                seen.add(start)
                yield Secret(kind, start, end)


def redact(text: str) -> str:
    pieces, done = [], 0
    for secret in sorted(find_secrets(text), key=lambda secret: secret.start):
        if secret.start >= done:
            pieces += [text[done : secret.start], "[redacted]"]
        done = max(done, secret.end)
    return "".join([*pieces, text[done:]])
