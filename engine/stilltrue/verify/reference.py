"""Defines what a kind of reference must do, and what it may. Each kind is one subclass, in one file of `kinds/`."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple, Self

from stilltrue.base.files import Edit
from stilltrue.store.secrets import redact
from stilltrue.verify.evidence.history import FileChange
from stilltrue.verify.evidence.tree import Paths
from stilltrue.verify.is_asserted import Hedge
from stilltrue.verify.lookup import Lookup
from stilltrue.verify.mentions import Form, Mention
from stilltrue.verify.outcome import Outcome, Proof

ANOTHER_BEARER = "a common name or an example, whose last bearer was gone before this was written"
"""An excuse that several kinds give."""
CHANGES_A_VALUE = "it changes a stated value or rule, and the code may be what is wrong"
RESTS_ON_LIKENESS = "the new name stands for nearly the same thing, but history does not prove a rename"


class Siblings(NamedTuple):
    """How many references of one kind, in a list or in a memory, are this repository's and how many are not."""

    ours: int
    others: int


@dataclass(frozen=True, eq=False)
class Reference(ABC):
    """Something that a memory asserts and that can be looked up. A kind adds fields for whatever else it claims."""

    mention: Mention
    """Narrowed to the reference's own text."""
    target: str
    """What to look up."""
    stated: str = field(default="", kw_only=True)
    """The value that the text gives it, if it gives one."""

    kind: ClassVar[str]
    """The name of the kind's file, which is the `kind` in JSON and part of the keys in the ledger."""
    FORMS: ClassVar[tuple[Form, ...]]
    """The forms of mention that `extract` is given."""
    IS_A_GUESS: ClassVar[bool] = False
    """Most of what `extract` yields is no reference, so one that is passed over is not worth listing."""
    IS_A_FALLBACK: ClassVar[bool] = False
    """It is reported only when it is wrong, and only if no other kind could settle the same words."""
    IS_A_LAST_RESORT: ClassVar[bool] = False
    """It is a fallback that reads any word, so it is asked after those that know what the word is."""
    OVERRULES: ClassVar[bool] = False
    """It is a fallback that is asked even about words which another kind found."""
    IS_DISTINCTIVE: ClassVar[bool] = False
    """Another scope that has it has the same thing, and not just a namesake such as `src/index.ts`."""
    NAMES_FILES: ClassVar[bool] = False
    """A reader would open what it names, even as an example."""
    IS_A_PLACE: ClassVar[bool] = False
    """Its target is one file or folder, written as a path."""

    def __init_subclass__(cls) -> None:
        cls.kind = cls.__module__.rpartition(".")[2]

    @property
    def text(self) -> str:
        """The reference as a report shows it."""
        return redact(self.mention.text) if self.stated else self.mention.text

    # How it is extracted and looked up

    @classmethod
    def extract(cls, mention: Mention) -> Iterable[Self]:
        """The references that a mention may be, going by its text. Be generous: `check` has the last word."""
        return ()

    @classmethod
    def recognise(cls, mention: Mention, lookup: Lookup) -> Iterable[Self]:
        """The same for words that only the repository can tell from prose. It may not search the code yet."""
        return ()

    @property
    def names(self) -> tuple[str, ...]:
        """What `check` will search the code for, so that one pass can find the names of all references."""
        return ()

    @abstractmethod
    def check(self, lookup: Lookup) -> Outcome | None:
        """Look it up. None if the evidence shows that it was no reference after all, like `and/or`."""

    # How it is proved. Tense, anchors and confidence are weighed for all kinds, in `proof.py`.

    def excuse(self, finding: Outcome, hedge: Hedge | None, lookup: Lookup) -> str:
        """Why what looks like a finding asserts nothing after all. Empty if it does."""
        return ""

    def was_gone_when_written(self, finding: Outcome, lookup: Lookup) -> bool:
        anchor = lookup.anchor(self.mention)
        return finding.broke is not None and anchor.exact and finding.broke.age >= anchor.age

    def broke_since_written(self, change: FileChange | None, lookup: Lookup) -> bool:
        return change is not None and change.age < lookup.anchor(self.mention).age

    def is_plainly_wrong(self, finding: Outcome) -> bool:
        """Whether a finding is worth reporting although it was never true, or had stopped being so when written."""
        return False

    def is_firm(self, finding: Outcome, lookup: Lookup) -> bool:
        """Whether findings like this one are mostly right even when they are old. The others lapse into `unsure`."""
        return not self.IS_A_FALLBACK

    def is_on_another_branch(self, lookup: Lookup) -> bool:
        """Whether a branch that is not merged here has it."""
        return False

    def is_vouched_for(self, in_its_list: Siblings, in_its_memory: Siblings) -> bool:
        """Whether a name that was never seen here stands among so many of ours that it must be ours too."""
        return in_its_list.ours >= max(2, in_its_list.others)

    def cited_parts(self, path: str, text: str) -> list[str]:
        """The passages that it cites in the file where it was found. An edit to one makes it `changed`."""
        return []

    # How it is repaired

    def followed(self, finding: Outcome, lookup: Lookup) -> Outcome:
        """The finding with its `now`, where that takes more reading than `check` should do for every suspicion."""
        return finding

    def rewritten(self, finding: Outcome, home: str | None) -> str | None:
        """The text that makes the mention true, if code can tell. `home` is the memory's folder in the scope."""
        return None

    def edit(self, finding: Outcome, home: str | None) -> Edit | None:
        """The repair. A kind overrides this when other words than the mention's have to change."""
        text = self.rewritten(finding, home)
        return Edit(self.mention.start, self.mention.end, text) if text and text != self.mention.text else None

    def caution(self, finding: Outcome, files: Paths) -> str:
        """Why a person should look at a repair of this finding. Empty if none need."""
        if finding.status == "differs" and finding.now:
            return CHANGES_A_VALUE
        if finding.proof == Proof.LIKENESS and not finding.now:
            return f"{self.text} is gone, but what came in the same commit may have taken its place"
        return RESTS_ON_LIKENESS if finding.proof == Proof.LIKENESS else ""
