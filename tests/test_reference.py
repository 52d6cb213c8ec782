"""docs/reference.md is generated."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent / "tools"))
import reference


def test_the_reference_is_fresh():
    assert reference.PAGE.read_text("utf-8") == reference.page(), "run tools/reference.py, and commit the page"


def test_it_has_subcommands_and_every_kind_of_default_but_nothing_hidden():
    page = reference.page()
    assert "### review undo\n" in page and "schedule check" not in page
    assert "| `--hops N` | How many links to follow from the best results. | 1 |" in page
    assert "| `--merge / --no-merge` | Merge the proposals that pass. | the merge setting |" in page
    assert "| `max_proposals` | New proposals in one run. | `10` |" in page
