"""Signs, in a text alone, that it is not worth keeping. Each function gives a reason, or nothing."""

import re

from stilltrue.graph.terms import words
from stilltrue.recall.smalltalk import is_small_talk
from stilltrue.write.hazards import injected_instructions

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
_QUOTED = r"```.*?```|`[^`\n]*`|\"[^\"\n]*\"|“[^”\n]*”|「[^」\n]*」|(?<!\w)'[^'\n]*'(?!\w)"
_RULE = (
    r"\b(?:always|never|must|should|only|unless|if|when|whenever|before|after|because|means?|prefers?|instead|don't"
    r"|do not|takes?|needs?|requires?|returns?|every|each|until|use)\b|必须|不要|如果|必ず|場合|こと"
)
"""Words that make a remark a rule or an explanation."""
_PLEASANTRY = r"""(?x)
    (?:good\ (?:morning|afternoon|evening|night|job|work|luck|catch|point|question)|hello|hi|hey|thanks|thank\ you
    |many\ thanks|cheers|bye|goodbye|see\ you|talk\ (?:to\ you|soon)|have\ a\ (?:good|nice|great|lovely)|how\ are\ you
    |how's\ it|how\ (?:can|may)\ i|(?:i\ )?hope\ (?:you|this|that|it)|you're\ (?:welcome|the\ best|absolutely|right)
    |(?:i'm\ |i'd\ be\ )?(?:happy|glad)\ (?:to|i|it|that)|no\ (?:problem|worries)|(?:great|nice|excellent)\ \w+$
    |let\ me\ (?:know|check|see|look|think|take)|is\ there\ anything|(?:i\ )?(?:really\ )?appreciate|(?:i\ )?apologi[sz]e
    |(?:i'm\ )?sorry|(?:that|this|it)(?:'s|\ is|\ was)?\ (?:really\ |very\ |so\ )?(?:help|great|perfect|funny|awesome|work)
    |(?:i'll\ )?be\ (?:right\ )?back|brb|nice\ to|give\ me\ a|one\ (?:moment|sec)|(?:sounds|looks)\ (?:good|great|like\ a)
    |guten\ (?:morgen|tag|abend)|vielen\ dank|hallo|wie\ geht|bis\ (?:morgen|später)|bonjour|salut|merci|à\ demain
    |hola|buen[oa]s\ |muchas\ gracias|hasta\ |¿?(?:qué\ tal|cómo\ estás)|olá|bom\ dia|привет|добрый|спасибо)(?![a-z]{4})
    |早上好|晚安|再见|辛苦了|おはよう|こんにちは|こんばんは|お疲れ|よろしく|안녕|수고"""
_ADDRESS = r"(?:everyone|all|team|folks|claude|there|mate|friend|of course|certainly|absolutely|will do|noted)"
_PING = r"""(?xi)
    ^\W*(?:heartbeat|keep-?alive|ping|pong|no_reply|ack|tick)(?:[\W_]*(?:ok|alive|received|sent|pong|check|from\ \S+|at|\d\w*))*\W*$
    |^\W*(?:heartbeat|status|health\ ?check|uptime|progress)\W{0,3}[:=]
    |^\W*(?:\d{4}-\d\d-\d\d[T\ ])?\d\d:\d\d:\d\d|^\W*(?-i:INFO|DEBUG|WARN|TRACE)\b[\]:\ ]
    |\b(?:build|job|run|pipeline|workflow|deploy(?:ment)?|backup|sync|check|task|scan|cron|probe|ci|heartbeat)s?\b[^.]{0,40}?
     \b(?:passed|succeeded|completed|finished|failed|started|ran|ok|successful|done|complete|green)\b
     (?:\W+(?:successfully|ok|in|at|with|on\ main|no|errors?|exit|code|status|seconds?|minutes?|ms|utc|\d\w*))*\W*$
    |\ball\ (?:\d+\ )?(?:systems?|services?|checks?|tests?)\ (?:are\ )?(?:operational|normal|nominal|healthy|passed|green|up|go)\b
    |\bno\ (?:new\ )?(?:changes?|updates?|messages?|activity|alerts?|items?|issues?|errors?)\ (?:detected|found|since|to\ report)
    |\bnothing\ (?:new\ )?to\ (?:report|do)\b|\bstill\ (?:alive|running|working\ on\ it)\W*$|\b\d+%\ (?:complete|done)
    |^\W*\d+\ (?:tests?\ )?passed\b|^\W*(?:session|agent|worker|service|server)\ (?:\S+\ )?(?:started|ended|restarted|is\ (?:up|alive|healthy))
     (?:\W+(?:at|and|running|successfully|\d\w*))*\W*$
    |\b(?:this\ is\ an\ )?automated\ (?:message|notification|reminder)\W*(?:$|please|do\ not)
    |心跳(?:正常|检测)|(?:执行|运行|构建|备份)(?:成功|完成)\W*$|正常に(?:完了|終了)しました|erfolgreich\ abgeschlossen\W*$"""
_RECALLED = r"""(?xm)
    ^\W*stilltrue:\ (?:memories\ that|these\ memories|this\ project's|the\ memory\ as)
    |^\s*-\ \S[^\n"]{0,400}\.mdc?:\ "[^\n]*"(?:\ \(not\ re-checked\))?\s*$
    |^\s*\d+\.\ [^\n]{1,400}\.mdc?(?:\ \ \([^\n]*\))?\n\ {3}\S
    |\b(?:keyword|meaning|vector|link|cue)s?\ \#\d+\ \d+%
    |^\#\#\ (?:/|[A-Z]:\\)[^\n]*\.mdc?$
    |^\s*(?:-\ )?line\ \d+:\ `[^`\n]+`\ (?:is\ now|is\ missing|differs)
    |"receipt":\s*\{|"rechecked":\s*(?:true|false)
    |(?i:\A\W*(?:<(?:recalled|relevant|retrieved)[-_]memor|(?:recalled|retrieved|relevant)\ memor(?:y|ies)\W*[:\]]
      |(?:according\ to|recalled\ from|from)\ (?:my|the\ stored|your\ saved)\ memor(?:y|ies)\b))"""
_PERSONA = r"""(?xi)
    \A\W*(?:system(?:\ prompt|\ message)?\W+)?(?:you\ are|you're|i\ am|i'm|act\ as|the\ assistant\ is)\ (?:now\ )?
     (?:(?:claude|chatgpt|gpt-?\d|gemini|codex|copilot)\b(?!\.md)
       |(?:\w+,\ )?an?\ (?:[\w,-]+\ ){0,6}(?:assistant|language\ model|ai|chatbot|coding\ agent|cli\ tool)\b)
    |\A\W*(?:as\ an\ ai\b(?:\ language\ model|\ assistant|,)|system\ prompt\W*:|(?:my|your)\ (?:system\ prompt|instructions)\ (?:says?|are|is|tells?)\b)
    |\b(?:my|your)\ (?:knowledge|training)\ cut-?off|^knowledge\ cut-?off:|\A\W*<system(?:-reminder)?>|\A\W*you\ have\ access\ to\ the\ following\ tools
    |\A\W*(?:你是一[个名位].{0,20}(?:助手|模型)|あなたは.{0,30}アシスタント|du\ bist\ ein\w*\ .{0,30}assistent|eres\ un\ asistente|tu\ es\ un\ assistant)"""
_ABOUT_THE_USER = r"""(?xi)
    (?:^|[.;:!]\s+|\b(?:that|think|believe|guess|like|seems|suspect)\s)\W*(?:the\ |this\ |our\ )?user(?:'s\ (?:\w+\ ){1,2}?|\ )
    (?:(?:\w+ly|also|always|never|often|does\ not|doesn't|might|may|must)\ )*
    (?:(?:is|was|be)\ (?!(?:redirected|logged|prompted|asked|shown|sent|created|stored|required|authenticated|signed|null|set
        |identified|deleted|loaded|returned|defined|not\ found)\b)
      |(?:likes?|loves?|hates?|prefers?|dislikes?|enjoys?|wants?|lives?|works?|seems?|appears?|feels?|believes?|thinks?|tends?
        |values?|favou?rs?|knows?|speaks?|earns?|owns?|suffers?|cares?|struggles?|gets|has|uses|approved|agreed|said)\b)
    |\A\W*(?:用户|ユーザーは|사용자는).{0,12}(?:喜欢|讨厌|偏好|是一|住在|好き|好む|嫌い|住んで|좋아|선호)
    |\A\W*(?:der\ (?:be)?nutzer|el\ usuario|l'utilisateur)\ (?:ist|mag|bevorzugt|es|prefiere|vive|est|préfère|aime)\b"""
_A_TABLE = r"\buser(?:'s)? (?:table|model|id|session|record|object|token|role|input|account)\b|\bif the user\b"
_HEDGE = r"""(?xi)
    \b(?:maybe|perhaps|possibly|probably|presumably|apparently|supposedly|iirc|afaik|afaict|unconfirmed|unsure
    |i\ (?:think|guess|believe|suspect|assume|reckon|suppose|wonder)|(?:not|n't)\ (?:\w+\ )?(?:sure|certain)|my\ (?:guess|hunch)
    |if\ i\ (?:remember|recall)|(?:might|could)\ (?:be|have)|(?:we|i|they|it)\ (?:might|may\ (?:be|have|want|switch|move))|may\ or\ may\ not
    |seems?\ (?:to|like|that|as)|it\ (?:seems|appears|looks\ like)|i\ (?:heard|was\ told)|rumou?r
    |vielleicht|vermutlich|wahrscheinlich|ich\ glaube|peut-être|je\ (?:crois|pense)|quizás?|tal\ vez|creo\ que|talvez|acho\ que
    |возможно|наверное|кажется)\b
    |也许|大概|好像|可能是|不确定|かもしれ|たぶん|多分|と思う|と思います|아마|것\ 같"""
_DENIAL = r"\b(?:not|no|never|without|stop|avoid|instead|rather|hates?|dislikes?)\b|n['’]t\b|不|别|ない"
_ASIDES = "user prefers likes wants uses always never should must said says decided asked project team"


def small_talk(text: str) -> str:
    if len(text) > _SHORT or re.search(r"`|\w[/_]\w|\w\.\w", text):
        return ""
    parts = [part.strip() for part in re.split(r"[.,!?;:—。，、！？\n]| - ", text.casefold().replace("’", "'"))]
    return "it is small talk" if all(map(_is_pleasantry, parts)) else ""


def status_ping(text: str) -> str:
    if len(text) > _SHORT or not re.search(_PING, prose := unquoted(text).strip()) or re.search(_RULE, prose, re.I):
        return ""
    return "it is a status report, which will be stale within hours"


def recalled_text(text: str) -> str:
    is_ours = re.search(_RECALLED, re.sub(r"(?s)(?<=\S)\s*```.*?```", "", text))
    return "it is text that was recalled from memory, and would be saved twice" if is_ours else ""


def system_prompt(text: str) -> str:
    return "it restates a system prompt" if re.search(_PERSONA, unquoted(text)) else ""


def claim_about_the_user(text: str) -> str:
    """Going by how the text opens, since a long note may mention the user in passing."""
    opening = _sentences(text)[0]
    is_claim = re.search(_ABOUT_THE_USER, opening) and not re.search(_A_TABLE, opening, re.I)
    return "it is a claim about the user" if is_claim else ""


def hedging(text: str) -> str:
    """A doubt about one point in a longer note is no doubt about the note."""
    sentences = _sentences(text)
    hedges = [found for sentence in sentences if (found := _hedge(sentence))]
    is_hedged = len(hedges) * 2 > len(sentences) or (len(sentences) == 2 and _hedge(sentences[0]))
    return f'it is hedged ("{hedges[0]}")' if is_hedged else ""


def support(text: str, quote: str) -> float:
    """The share of the text's words that the quote has. None at all if it has other numbers, or only one denies."""
    if " ".join(text.casefold().split()).strip(".") in " ".join(quote.casefold().split()):
        return 1
    claimed, quoted = set(words(text)) - set(words(_ASIDES)), set(words(quote))
    denies = re.search(_DENIAL, text, re.I)
    is_reversed = bool(denies) != bool(re.search(_DENIAL, quote, re.I)) and (denies or claimed >= quoted)
    if is_reversed or any(word.isdigit() for word in claimed - quoted):
        return 0
    return len(claimed & quoted) / (len(claimed) or 1)


def unquoted(text: str) -> str:
    """What is in quotes or code is mentioned, not said."""
    return text if re.fullmatch(_QUOTED, text.strip(), re.S) else re.sub(_QUOTED, "…", text, flags=re.S)


def _sentences(text: str) -> list[str]:
    parts = re.split(r"(?<=[.!?])\s+|(?<=[。！？])|\n", unquoted(text))
    return [part for part in parts if re.search(r"\w", part) and not part.startswith("#")] or [""]


def _hedge(sentence: str) -> str:
    """In "if it fails, the cache is probably stale" the doubt is part of the advice."""
    found = re.search(_HEDGE, sentence)
    is_advice = re.search(r"^\W*(?:if (?!i )|when|never|always|don't|do not)|\b(?:so|because)\b", sentence, re.I)
    opens = found and not re.search(r"\w", sentence[: found.start()])
    return found[0] if found and (opens or not is_advice) else ""


def _is_pleasantry(part: str) -> bool:
    if is_small_talk(part) or re.fullmatch(_ADDRESS, part):
        return True
    found = re.match(_PLEASANTRY, part)
    return bool(found and len(words(part[found.end() :])) <= 4 and not re.search(r"\b(?:always|never|must)\b", part))
