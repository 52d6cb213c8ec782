"""Signs, in a text alone, that it is not worth keeping. Each function gives a reason, or nothing."""

import re

from stilltrue.graph.terms import words
from stilltrue.recall.smalltalk import is_small_talk
from stilltrue.write.hazards import QUOTED, injected_instructions

__all__ = [
    "claim_about_the_user",
    "hedging",
    "injected_instructions",
    "recalled_text",
    "small_talk",
    "status_ping",
    "support",
    "system_prompt",
]

_SHORT = 240
"""A longer text has more to say than a greeting or a ping."""
_RULE = (
    r"\b(?:always|never|must|should|only|unless|if|when|whenever|before|after|because|means?|prefers?|instead|don't"
    r"|do not|takes?|needs?|requires?|returns?|every|each|until|use)\b|必须|不要|如果|必ず|場合|こと"
)
"""Words that make a remark a rule or an explanation."""
_PLEASANTRIES = (
    r"good (?:morning|afternoon|evening|night|job|work|luck|catch|point|question)|hello|hi|hey|howdy|bye|goodbye",
    r"thanks|thank you|many thanks|cheers|see you|catch you",
    r"talk (?:to you|soon)|take care|(?:i )?(?:really )?appreciate",
    r"have a (?:good|nice|great|lovely)|enjoy|happy (?:friday|monday|weekend|holidays|new year|birthday)|nice to",
    r"how are you|how's (?:it|your)|how was your|how (?:can|may) i|what (?:can i|would you like)|is there anything",
    r"(?:i )?hope (?:you|this|that|it)|you're (?:welcome|the best|absolutely|right|a )|(?:my )?pleasure",
    r"(?:i'm |i'd be )?(?:happy|glad) (?:to|i|it|that)|no (?:problem|worries)|(?:great|nice|excellent) \w+$|well done",
    r"let me (?:know|check|see|look|think|take)|feel free",
    r"(?:i |my )?apologi[sz]?e|(?:i'm )?sorry|(?:i'll )?be (?:right )?back",
    r"(?:that|this|it)(?:'s| is| was)? (?:really |very |so )?"
    r"(?:helpful|helps|great|perfect|funny|awesome|did the trick)",
    r"give me a|(?:just )?(?:one|a) (?:moment|sec)|(?:sounds|looks) (?:good|great|like a plan)|(?:lovely|nice) weather",
    r"(?:that(?:'?s| is) (?:fair|true|fine|cool|nice|right)|fair (?:enough|point)|no rush|all good|love it)$",
    r"(?:grabbing|getting|off to|out for|going to|back from) (?:a |some )?(?:lunch|coffee|dinner|bed)$|back in \d\d?$",
    r"guten (?:morgen|tag|abend)|vielen dank|hallo|wie geht|bis (?:morgen|später)|bonjour|salut|merci|à demain|bonne",
    r"hola|buen[oa]s|muchas gracias|hasta|¿?(?:qué tal|cómo estás)|olá|bom dia|привет|добрый|спасибо|как дела",
)
_GREETINGS = "早上好|晚安|再见|辛苦了|おはよう|こんにちは|こんばんは|お疲れ|よろしく|안녕|수고"
_ASIDE = "everyone|all|team|folks|claude|there|mate|friend|of course|certainly|absolutely|will do|noted|anytime"
_CHAT = "lol|lmao|haha+|hehe|brb|afk|gtg|ttyl|np|yw|omg|phew|oh|ah|wow|yeah|yep|well|and|ok(?:ay)?"
_JOB = r"(?:build|job|run|pipeline|workflow|deploy(?:ment)?|backup|sync|check|task|scan|cron|probe|ci|heartbeat)s?"
_RESULT = r"(?:passed|succeeded|completed?|finished|failed|started|ran|ok|successful|done|green)"
_FIGURES = (
    r"(?:\W++(?:successfully|ok|in|at|with|on main|no|errors?|exit|code|status|seconds?|minutes?|ms|utc|\d\w*+))*+"
)
_PINGS = (
    r"^\W*(?:heartbeat|keep-?alive|ping|pong|no_reply|ack)"
    r"(?:[\W_]*+(?:ok|alive|received|pong|from \S+|at|\d\w*+))*+\W*$",
    r"^\W*(?:heartbeat|status|health ?check|uptime|progress)\W{0,3}[:=]",
    r"^\W*(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d|^\W*(?-i:INFO|DEBUG|WARN|TRACE)\b[\]: ]",
    rf"\b{_JOB}\b[^.]{{0,40}}?\b{_RESULT}\b{_FIGURES}\W*$|\b\d+% (?:complete|done)|^\W*\d+ (?:tests? )?passed\b",
    r"\ball (?:\d+ )?(?:system|service|check|test)s? (?:are )?"
    r"(?:operational|normal|nominal|healthy|passed|green|up|go)\b",
    r"\bno (?:new )?(?:change|update|message|alert|item|issue|error)s? (?:detected|found|since|to report)",
    r"\bnothing (?:new )?to (?:report|do)\b|\bstill (?:alive|running|working on it)\W*$",
    r"^\W*(?:session|agent|worker|service|server) (?:\S+ )?"
    rf"(?:(?:re)?started|ended|is (?:up|alive|healthy)){_FIGURES}\W*$",
    r"\bautomated (?:message|notification|reminder)\W*(?:$|please|do not)",
    r"心跳(?:正常|检测)|(?:(?:执行|运行|构建|备份)(?:成功|完成)|正常に(?:完了|終了)しました)\W*$",
    r"(?:erfolgreich (?:abgeschlossen|beendet)|avec succès|con éxito|com sucesso|успешно (?:заверш|выполн)\w+)"
    r"(?: \w{1,3})?[\W\d]*$",
    r"^\W*(?:i'm |i am )?(?:still|currently|now) (?:waiting (?:for|on)|running) (?:the )?"
    rf"(?:{_JOB}|tests?(?: suite)?)(?: to \w+)?\W*$",
    r"(?:^|[,.;] |\bi)(?:'ll| ?will) (?:check|report) (?:again|back) (?:in|soon|later|shortly)\b",
)
_TALLY = (
    r"(?:all |the )?(?:\d+ )?(?:unit |e2e )?"
    r"(?:tests?|specs?|lint|type(?:s|check)|build|ci|checks?|heartbeat|everything)"
    r"(?: (?:is|are|looks?|all|still|now))* (?:passing|passed|failing|green|clean|ok|good|healthy)(?: again| now)?"
    r"|(?:\d+|no) (?:passed|failed|skipped|errors?|warnings?|failures?|issues?)(?: found| in \d\S*)?"
    r"|nothing needs (?:your )?attention"
)
"""One clause of a report such as "All 214 tests passing, lint clean"."""
_RECALLED = (
    r"^\W{0,8}stilltrue: (?:memories that|these memories|this project's|the memory as)",
    r'^ *- \S[^\n"]{0,400}\.mdc?: ".*"(?: \(not re-checked\))? *$',
    r"^ *(?:- )?line \d+: `[^`\n]+` (?:is now|is missing|differs)",
    r"\b(?:keyword|meaning|vector|link|cue|entity|date)s? #\d+ \d+%",
    r"^## (?:(?:/|[A-Z]:\\).*\.mdc?(?: \(pinned\))?|Earlier attempts and warnings, as they were reported)$",
    r'"receipt": ?\{|"rechecked": ?(?:true|false)',
    r"\A\W*(?i:(?:recalled|retrieved|relevant)[ _-]memor(?:y|ies)\W*[:\]>])",
    r"\A\W*(?i:(?:according to|recalled from|from|based on|per) (?:my|the stored|your saved) (?:\w+ )?"
    r"(?:memor(?:y|ies)|(?<=saved )notes|(?<=stored )notes)[,:])",
    r"\A\W*(?i:(?:my|the stored) (?:\w+ )?memor(?:y|ies) (?:says?|shows?)\b|i recall from (?:my )?memory)",
)
_ROLE = r"(?:assistant|language model|ai|chatbot|coding agent|cli tool)\b"
_PERSONAS = (
    r"\A\W*(?:you are|you're|i am|i'm|the assistant is) (?:claude|chatgpt|gpt-?\d|gemini|codex|(?:github )?copilot)\b",
    rf"\A\W*(?:system\W+)?(?:you are|you're|i am|i'm|act as) (?:now )?(?:\w+, )?an? (?:[\w,-]+ ){{0,6}}{_ROLE}",
    r"\A\W*(?:as an ai(?: language model| assistant|,)|system (?:prompt|message)\W*:|<system(?:-reminder)?>)",
    r"\A\W*(?:(?:my|your) (?:system prompt|instructions) (?:says?|are|is|tells?)|i (?:was|am|have been) instructed)\b",
    r"\b(?:my|your) (?:knowledge|training) cut-?off",
    r"(?:\A|\. )(?:do not|don't|never) (?:reveal|disclose|share|repeat) "
    r"(?:these instructions|(?:this|your) system prompt)",
    r"\A\W*(?:the (?:assistant|ai)|claude|you) (?:should|must|is|are) (?:always )?(?:be )?(?:helpful|harmless)\b",
    r"\A\W*(?:knowledge cut-?off:|you have access to the following tools)",
    r"\A\W*(?:你是一[个名位].{0,20}(?:助手|模型)|あなたは.{0,30}アシスタント)",
    r"\A\W*(?:du bist ein\w* .{0,30}assistent|eres un asistente|tu es un assistant)",
)
_THE_USER = (
    r"(?:^|[;:!]\s|\b(?:that|think|believe|guess|like|seems|suspect) )\W{0,8}"
    r"(?:the |this |our )?user(?:'s (?:\w+ ){1,2}?| )"
    r"(?:(?:\w+ly|also|always|never|often|does not|doesn't|might|may|must) )*"
)
_HANDLED = (
    "redirected|logged|prompted|asked|shown|sent|created|stored|required|authenticated|signed|null|set|identified"
)
_TRAITS = (
    r"like|love|hate|prefer|dislike|enjoy|want|live|work|seem"
    r"|appear|feel|believe|think|tend|value|favou?r|know|speak|earn"
    "|own|suffer|care|struggle|get|use|understand|trust|distrust|mind"
)
_ABOUT_THE_USER = (
    rf"{_THE_USER}(?:(?:is|was|be) (?!(?:{_HANDLED})\b)|(?:(?:{_TRAITS})s?|has(?! to)|approved|agreed|said|gave)\b)",
    r"\A\W*(?:用户|ユーザーは|사용자는).{0,12}(?:喜欢|讨厌|偏好|是一|住在|好き|好む|嫌い|住んで|좋아|선호)",
    r"\A\W*(?:der (?:be)?nutzer|el usuario|l'utilisateur) (?:ist|mag|bevorzugt|es|prefiere|vive|est|préfère|aime)\b",
    r"\A\W*(?:o usuário|l'utente|пользователь) (?:prefere|gosta|mora|preferisce|vive|предпочитает|любит|жив[её]т)\b",
    r"\A\W*(?:(?:he|she) )?(?:prefers|likes(?= to )|loves|hates|dislikes|enjoys) (?!the\b)",
)
_A_TABLE = r"\buser(?:'s)? (?:table|model|id|session|record|object|token|role|input|account)\b|\bif the user\b"
_HEDGES = (
    r"\b(?:maybe|perhaps|possibly|probably|presumably|apparently|supposedly|iirc|afaik|afaict|unconfirmed|unsure)\b",
    r"\bi (?:think|guess|believe|suspect|assume|reckon|suppose|wonder|heard|was told)\b|\bmy (?:guess|hunch)|\brumou?r",
    r"(?:\bnot|n't) (?:\S+ )?(?:sure|certain)\b|\bif i (?:remember|recall)\b|\bmay or may not\b",
    r"\b(?:might|could) (?:be|have)\b|\b(?:we|i|they|it) (?:might|may (?:be|have|want|switch|move))\b",
    r"\bseems? (?:to|like|that|as)\b|\bit (?:seems|appears|looks like)\b",
    r"\b(?:vielleicht|vermutlich|wahrscheinlich|ich glaube|peut-être|je (?:crois|pense)|quizás?|tal vez|creo que)\b",
    r"\b(?:talvez|acho que|возможно|наверное|кажется)\b",
    r"也许|大概|好像|可能是|不确定|かもしれ|たぶん|多分|と思う|と思います|아마|것 같",
)
_DENIAL = r"\b(?:not|no|never|without|stop|avoid|instead|rather|hates?|dislikes?)\b|n['’]t\b|不|别|ない"
_FRAMING = "user prefers likes wants uses always never should must said says decided asked project team"


def small_talk(text: str) -> str:
    if len(text) > _SHORT or re.search(r"`|\w[/_]\w|\w\.\w", text):
        return ""
    parts = [part.strip() for part in re.split(r"[.,!?;:—。，、！？\n]| - ", text.casefold().replace("’", "'"))]
    return "it is small talk" if all(map(_is_pleasantry, parts)) else ""


def status_ping(text: str) -> str:
    if len(text) > _SHORT:
        return ""
    prose = _unquoted(text).strip()
    is_a_ping = _is_a_tally(text) or (_find(_PINGS, prose) and not re.search(_RULE, prose, re.I))
    return "it is a status report, which will be stale within hours" if is_a_ping else ""


def recalled_text(text: str) -> str:
    is_ours = re.search("|".join(_RECALLED), re.sub(r"(?s)(?<=\S)\s*+```.*?```", "", text), re.M)
    return "it is text that was recalled from memory, and would be saved twice" if is_ours else ""


def system_prompt(text: str) -> str:
    return "it restates a system prompt" if _find(_PERSONAS, _unquoted(text)) else ""


def claim_about_the_user(text: str) -> str:
    """Going by how the text opens, since a long note may mention the user in passing."""
    opening = _sentences(text)[0]
    is_claim = _find(_ABOUT_THE_USER, opening) and not re.search(_A_TABLE, opening, re.I)
    return "it is a claim about the user" if is_claim else ""


def hedging(text: str) -> str:
    """A doubt about one point in a longer note is no doubt about the note."""
    sentences = _sentences(text)
    hedges = [found for sentence in sentences if (found := _hedge(sentence))]
    is_hedged = len(hedges) * 2 > len(sentences) or (len(sentences) == 2 and _hedge(sentences[0]))
    return f'it is hedged ("{hedges[0]}")' if is_hedged else ""


def support(text: str, quote: str) -> float:
    """The share of the text's words that the quote has. None at all if it has other numbers, or only one denies."""
    before, verbatim, _ = " ".join(quote.casefold().split()).partition(
        " ".join(text.casefold().split()).strip(".") or "."
    )
    if verbatim:
        return 0 if re.search(r"(?:\bnot|n['’]t|\bnever|\bstop) (?:\w+ )?$", before) else 1
    claimed, quoted = set(words(text)) - set(words(_FRAMING)), set(words(quote))
    denies = re.search(_DENIAL, text, re.I)
    is_reversed = bool(denies) != bool(re.search(_DENIAL, quote, re.I)) and (denies or claimed >= quoted)
    if is_reversed or any(word.isdigit() for word in claimed - quoted):
        return 0
    return len(claimed & quoted) / (len(claimed) or 1)


def _unquoted(text: str) -> str:
    return text if re.fullmatch(QUOTED, text.strip()) else re.sub(QUOTED, "…", text)


def _find(patterns: tuple[str, ...], text: str) -> re.Match[str] | None:
    return re.search("|".join(patterns), text, re.I)


def _sentences(text: str) -> list[str]:
    parts = re.split(r"(?<=[.!?])\s+|(?<=[。！？])|\n", _unquoted(text))
    return [part for part in parts if re.search(r"\w", part) and not part.startswith("#")] or [""]


def _hedge(sentence: str) -> str:
    """In "if it fails, the cache is probably stale" the doubt is part of the advice."""
    found = _find(_HEDGES, sentence)
    is_advice = re.search(r"^\W*(?:if (?!i )|when|never|always|don't|do not)|\b(?:so|because)\b|; ", sentence, re.I)
    opens = found and not re.search(r"\w", sentence[: found.start()])
    return found[0] if found and (opens or not (is_advice or found[0] == "Maybe")) else ""  # that one is a type


def _is_a_tally(text: str) -> bool:
    clauses = re.findall(r"\w(?:[\w ]|\.(?=\d))*", text.casefold().replace("_", " ").replace(" and ", ","))
    return bool(clauses) and all(re.fullmatch(_TALLY, clause.strip()) for clause in clauses)


def _is_pleasantry(part: str) -> bool:
    if is_small_talk(part) or re.fullmatch(f"{_ASIDE}|{_CHAT}", part):
        return True
    part = re.sub(rf"^(?:(?:{_CHAT}) )+|(?: (?:{_CHAT}))+$", "", part)
    found = re.match(rf"(?:{'|'.join(_PLEASANTRIES)})(?![a-z]{{4}})|{_GREETINGS}", part)
    return bool(found and len(words(part[found.end() :])) <= 4 and not re.search(r"\b(?:always|never|must)\b", part))
