"""Directory trees drawn in a code block, with box characters or by indentation."""

import re
from typing import NamedTuple

from stilltrue.verify.spelling import EXTENSIONS, extension

_LEAD = re.compile(r"(?:[\s│|├└┣┗┃─━┬`\\>\u00a0-]|\+(?!\w))*+(?:[📁📂📄] ?)?")
_LINE = re.compile(rf"(?P<lead>{_LEAD.pattern})(?P<name>(?:[^\s#←,(]|\((?=[\w.-]+\)/))\S{{0,200}})(?P<rest>.*)")
_BRANCH = re.compile(r"[├└┣┗][─━]|[|`+\\]-- ")
_NAME = re.compile(r"(?:~(?=/\.))?[\w.@/\[\]()+*<>{}$-]+")


class TreeEntry(NamedTuple):
    column: int
    name: str
    parent: str

    @property
    def path(self) -> str:
        return f"{self.parent}/{self.name}".strip("/")


def tree_entries(lines: list[str]) -> dict[int, TreeEntry] | None:
    """Each line's entry, by the line's number. None if the lines are no tree of files."""
    parsed = {number: found for number, line in enumerate(lines) if (found := _LINE.match(line))}
    names = [found["name"] for found in parsed.values()]
    drawn = sum(bool(_BRANCH.search(found["lead"])) for found in parsed.values()) >= 2
    file_like = sum(name.endswith("/") or bool(re.search(r"[\w\]]\.[A-Za-z]\w*$", name)) for name in names)
    indented = any(name.endswith("/") for name in names[:2]) and len(names) >= 3
    if not (file_like >= len(names) * (0.3 if drawn else 0.7) and (drawn or indented)):
        return None
    entries: dict[int, TreeEntry] = {}
    above: list[TreeEntry] = []
    no_folder: int | None = None  # the column of a branch such as a file or "(planned)", under which lie no files
    for number, line in enumerate(lines):
        lead = _LEAD.match(line)
        if no_folder is not None and lead and lead.end() > no_folder:
            continue
        if not (found := parsed.get(number)):
            no_folder = lead.end() if lead and _BRANCH.search(lead[0]) else no_folder
            continue
        name, column = re.sub(r"(?<=/)-$", "", found["name"].rstrip(",:")), found.start("name")
        is_remark = drawn and column and "│" in found["lead"] and not _BRANCH.search(found["lead"])
        if (
            is_remark
            or re.match(r" +[\w.-]+/(?: |$)", found["rest"])
            or not _NAME.fullmatch(name)
            or not name.strip(".")
        ):
            continue
        while above and above[-1].column >= column:
            above.pop()
        no_folder = column if above and extension(name) in EXTENSIONS else None
        if len(above) < 30:
            above.append(TreeEntry(column, name, above[-1].path if above else ""))
            if re.search(r"[./]", name) or not re.match(r" \w", found["rest"]):  # not a line of prose
                entries[number] = above[-1]
    return entries
