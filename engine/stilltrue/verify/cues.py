"""Words that show a sentence is not about how things stand now.

History and structure decide most cases, in any language. These lists settle the rest. Words in scripts that have no
spaces, or that inflect, are matched as fragments.
"""

import re
from collections.abc import Iterable, Sequence

from stilltrue.store.cues import LOGS, PLANS, WORK_NOTES


class Cue:
    def __init__(self, words: str, fragments: str = "", *, shared: Sequence[str] = ()) -> None:
        self._words = frozenset(words.split()).union(filter(str.isascii, shared))
        self._fragments = fragments.split() + [word for word in shared if not word.isascii()]

    def among(self, words: Iterable[str]) -> bool:
        words = list(words)
        if not self._words.isdisjoint(words):
            return True
        text = " ".join(words)
        return not text.isascii() and any(fragment in text for fragment in self._fragments)

    def in_text(self, text: str) -> bool:
        return self.among(re.findall(r"[^\W\d_]+(?:['.][a-z]\b)?", text.lower()))


GONE = Cue(
    "removed deleted dropped retired renamed replaced gone eliminated superseded collapsed folded inlined obsolete "
    "omitted eliminamos removemos borramos quitamos "
    "removido removida removidos eliminado eliminada eliminados borrado renomeado renombrado substituído reemplazado "
    "entfernt gelöscht umbenannt ersetzt supprimé supprimée renommé remplacé rimosso",
    "删 刪 移除 废弃 廢棄 退役 改名 重命名 取消 并入 削除 廃止 撤去 リネーム 삭제 제거 폐기 удал переимен",
)
FORMER = Cue(
    "formerly previously former old originally ex replaces replacing supersedes remove delete drop "
    "antigo antiguo ehemals ancien",
    "原 旧 舊 以前 之前 かつて 기존 이전 ранее бывш стар",
)
DENIAL = Cue(
    "no not never without avoid don't doesn't isn't aren't nor instead unlike sem sin não kein keine nicht pas sans",
    "不要 不存在 而非 不是 没有 沒有 不再 禁止 无需 ではない ではなく しない ません 存在しない 不要 없 않 금지 не нет",
)
EXAMPLE = Cue(
    "e.g eg example examples like such sample hypothetical imagine suppose naming template placeholder kebab snake "
    "pascalcase camelcase specific particular ex exemplo ejemplo beispiel z.b exemple",
    "例 比如 命名 特定 특정 예시 예 명명 네이밍 например пример",
)
PLAN = Cue(
    "todo plan plans planned planning proposed proposal future roadmap backlog upcoming will would could might should "
    "consider create creates add introduce implement extract new optional optionally if once eventually later yet "
    "pending missing needs next idea ideas draft criar crear futuro geplant erstellen créer",
    "计划 計画 計劃 予定 今後 将来 未来 待 新增 新建 创建 作成 追加 検討 次の "
    "계획 예정 추가 생성 향후 다음 план созда добав",
)
GENERATED = Cue(
    "generated generates gitignored ignored untracked output outputs writes written produces produced emits saved "
    "saves created downloaded installed copy copied cache cached runtime gerado generado generiert",
    "生成 出力 输出 保存 출력 저장 генер",
)
FOREIGN = Cue(
    "upstream external repo repos repository sibling vendor library branch branches",
    "仓库 リポジトリ 저장소 레포 репозитор",
)
DONE = Cue(
    "added updated implemented fixed created refactored migrated moved changed completed restored introduced "
    "extracted resolved rewrote overhauled built had",
    "完成 已 修复 完了 しました した 완료 했 함 исправл",
)
LOG = Cue("retrospective", "更新记录", shared=LOGS)
LOG_HEADING = Cue("", "最近の変更 変更履歴 更新履歴 最近变更 变更记录 更新记录 更新日志 이력 журнал")
PLAN_DOCUMENT = Cue("todos completed", shared=PLANS + WORK_NOTES)
DEED = Cue(
    "added updated implemented fixed created refactored migrated restored introduced extracted rewrote built "
    "adicionado criado corrigido agregado añadido creado hinzugefügt ajouté",
    "新增 修复 完成",
)
DEED_ENDINGS = ("완료", "했다", "했음", "했습니다", "しました", "した", "済み", "完了", "を追加", "を修正")

_ENGLISH_GONE = "(?:removed|deleted|dropped|retired|renamed|replaced|eliminated|collapsed|folded|inlined|omitted)"
_IS = r"\b(?:is|are|be|being|gets?)(?: \w+ly| not| never| also| only)?"
_NO_NOUN = (
    r"(?:in|on|at|as|by|to|for|from|with|into|and|or|but|since|after|because|during|via|see|use|the|an?|all|this|these"
    r"|\w+ly|\w+ing)\b"
)
_PARTS_OF_CODE = r"(?:files?|folders?|modules?|paths?|scripts?|code|functions?|class(?:es)?|flags?|commands?)\b"
AS_A_SUBJECT = rf" [a-z]+(?<![su])s (?!{_NO_NOUN})[a-z]"
"""What follows a participle that only describes the subject of a sentence: "fixed prices come from"."""
_HABITUAL = rf"\w-{_ENGLISH_GONE}|{_ENGLISH_GONE}(?={AS_A_SUBJECT})|{_IS} {_ENGLISH_GONE}"
_DESCRIBES = rf"\b{_ENGLISH_GONE}(?= (?!{_NO_NOUN}|{_PARTS_OF_CODE})[a-z])"
ROUTINE_BEFORE = re.compile(_HABITUAL, re.I)
"""Removal as the program's routine, in the words before a name: "rows are deleted nightly by", "soft-deleted"."""
ROUTINE_AFTER = re.compile(rf"{_HABITUAL}(?= (?:on|at|when|whenever|after|every|each|if|during)\b)|{_DESCRIBES}", re.I)
ROUTINE = re.compile(rf"{_HABITUAL}|{_DESCRIBES}", re.I)
"""The same in a heading or a label: "How accounts are deleted", "Deleted users"."""
