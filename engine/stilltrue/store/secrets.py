"""Spotting secrets, by their shape or by the name that they go under, so that nothing we print or send holds one.

The hook imports this, so no pattern is compiled until a text has a word that calls for it.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from stilltrue.base.to_json import to_plain

REDACTED = "[redacted]"
_SHORTEST = 6


class Secret(NamedTuple):
    kind: str
    start: int
    end: int
    is_sure: bool = True
    """False for a guess from the words around it. A guess is hidden like any secret, but does not fail lint."""


class _Shape(NamedTuple):
    kind: str
    tells: str
    """A text without any of these cannot have the shape, and looking for them is twenty times quicker."""
    pattern: str
    is_sure: bool = True


_PASSWORD = (
    r"\b(?:pass(?:word|phrase|wd|code|wort)|kennwort|contraseña|senha|mot de passe|пароль|pin(?: code)?)"
    r"|密码|パスワード"
)
_NO_PASSWORD = (
    r"[$<{*\[]|[\w.-]{0,64}[/(\[]|(?-i:[A-Z]{1,64}_[A-Z_\d]{1,64}\b)|\d{1,9}[-+]|argon2|sha-?\d|pbkdf2|base64|utf-?8"
    r"|1password|v?\d{1,9}\.\d"
)
_TOLD = (
    rf"(?i)(?:{_PASSWORD})(?: (?:for|to|of|on|für|vom|zum|pour|d[aeou]|del|para|от|для)(?: [\w.-]{{1,64}}){{1,4}}?)?"
    r"(?: (?:is|was|ist|lautet|es|est|é|è|—)(?: now)?:? | (?:changed|reset|set) to | ?[:=：] ?|[是は] ?)[\"'`]?"
    rf"(?P<secret>(?!{_NO_PASSWORD})(?=[!-~]{{0,64}}?(?:\d|[!@#$%&*]\w))[!#-&(-\[\]-_a-~]{{4,64}}(?<![.,;)]))"
)
"""As people tell one another a password."""
_ADJECTIVE = r"\w{2,}(?:ing|ly|[ai]ble|ive|ous|less|ful|ory|ary|[ae]nt|al|ic|ate)\b"
_SAID_OF_A_PASSWORD = (
    r"\w{2,}(?:ed|i[sz]e|ify)|(?:some|any|no|every)(?:thing|where|one)|\w*(?:self|crypt)|authenticate|activate"
    r"|(?:un|in|non)?(?:set|safe|secure|valid|correct|known|seen|sent|read|kept|done|clear|sure)"
    r"|wrong|right|weak|strong|long|short|good|fine|okay|stale|fresh|simple|complex|unique|random|plain|plaintext"
    r"|cleartext|public|gone|lost|reset|rotate|hidden|shown|given|taken|chosen|stolen|broken|written|forgotten|held"
    r"|built|left|made|found|bound|live|ready|obsolete|legacy|same|other|another|this|that|these|them|theirs|ours"
    r"|mine|here|there|what|whatever|which|only|also|still|never|always|often|just|both|either|each|again|first|last"
    r"|next|part|enough|back|down|over|stdin|input|text|data|hash|match|connect|enable|disable|override|start|work"
    r"|continue|proceed|skip|login|sign|access|unlock|begin|deploy|build|expire|change|vault|readonly|lowercase"
    r"|uppercase|longer|shorter|stronger|weaker|older|newer|easy|hard|free|open|common|standard|custom|zero"
    r"|private|mandatory|sensitive|nullable|different|bytes|ascii|unicode|bogus|passphrase"
)
"""Words that describe a password or say what it is for, as in "is required" and "set it to connect"."""
_ONE_PASSWORD = (
    r"(?:(?-i:[A-Z\d_]{0,40}(?:PASS(?:WORD|PHRASE|WD)|_PASS|_PWD|_SECRET))`?|(?:db|smtp|admin)_password`?"
    r"|(?:admin|root|staging|prod|production|db|database|postgres|mysql|redis|smtp|ssh|vpn|wi-?fi|server|shared|my|our)"
    r" pass(?:word|phrase)|pass(?:word|phrase) for(?: [\w.-]{1,64}){1,3}?)"
)
"""A certain password, and not passwords as such, a "forgot password" page or a function."""
_TOLD_WORD = (
    rf"(?i)\b(?P<verb>(?:set|reset|change|rotate|update)[sd]? (?:[\w-]{{1,32}} ){{0,3}}`?)?{_ONE_PASSWORD} "
    rf"(?:(?(verb)to|(?!))|(?:is |was )?(?:set|reset|changed) to|is(?: now)?+(?! {_ADJECTIVE})) [\"'`]?"
    rf"(?P<secret>(?!(?:{_SAID_OF_A_PASSWORD})\b)(?-i:[A-Z]?[a-z]{{4,64}}+))[\"'`]?"
    r"(?=[.,;!)]*(?:[\"”]|[ \t\r]*(?:\n|$))|[.,;!] | \(| (?:in|on|for|before|until|when|and|now)\b)"
)
"""A password that is a plain word. Only its place shows it: it is given to the name, and ends the clause."""
_QUOTED_WORD = rf"[\"'`](?P<secret>(?!(?:{_SAID_OF_A_PASSWORD})\b)(?-i:[A-Z]?[a-z]{{4,64}}+))[\"'`]"
_TOLD_IN_QUOTES = (
    rf"(?i)\bpass(?:word|phrase)\**+(?: is(?: now)?|:\**+)? (?!.(?:field|hash|input|column)\b){_QUOTED_WORD}"
    r"(?=[.,;!)]*[ \t\r|]*(?:\n|$)|[.,;!)] | (?:in|on|for|and|to)\b)"
)
"""Quotes show that a word is meant as it stands, so any password will do."""
_NOT_A_PORT = r"(?!(?:\d{1,5}|[$<{]{0,2}\w{0,32}(?i:port)[>}]{0,2})/)"
_SHAPES = (
    _Shape(
        "private key",
        "-----begin",
        r"-----BEGIN (?:[A-Z\d]{2,10} ){0,3}PRIVATE KEY(?: BLOCK)?-----(?P<secret>(?:[\w+/=\s\\:,]|-(?!--)){40,}+)",
    ),
    _Shape("AWS access key", "akia asia", r"\b(?P<secret>(?:AKIA|ASIA)[A-Z0-9]{16})\b"),
    _Shape(
        "GitHub token",
        "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_",
        r"(?P<secret>gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,})",
    ),
    _Shape("GitLab token", "glpat- gldt- glrt-", r"\b(?P<secret>gl(?:pat|dt|rt)-[\w-]{20,})"),
    _Shape("stilltrue token", "stilltrue_", r"\b(?P<secret>stilltrue_[0-9a-f]{48})\b"),
    _Shape("Slack token", "xox xapp-", r"\b(?P<secret>(?:xox[abeprs]|xapp)-[A-Za-z0-9-]{20,})"),
    _Shape(
        "API key",
        "sk- k_live_ sk_test_ aiza whsec_ sg. gocspx- shpat_ dop_v1_ hvs. ya29.",
        r"\b(?P<secret>sk-(?=[\w-]{0,80}\d)[\w-]{24,}|(?:[sr]k_live|sk_test|whsec|shpat|dop_v1)_[A-Za-z\d]{20,}"
        r"|AIza[\w-]{35}|SG\.[\w-]{22}\.[\w-]{43}|(?:GOCSPX-|hvs\.|ya29\.)[\w-]{24,})",
    ),
    _Shape("registry token", "hf_ npm_ pypi-", r"\b(?P<secret>(?:hf|npm)_[A-Za-z0-9]{32,}|pypi-AgE[\w-]{40,})"),
    _Shape("signed token", "eyj", r"(?<![\w-])(?P<secret>eyJ[\w-]{10,2000}+\.eyJ[\w-]{10,4000}+\.[\w-]{20,})"),
    _Shape(
        "password in a URL",
        "://",
        r"://(?P<user>[^\s:/]{0,64}+):(?!(?P=user)@)(?P<secret>[^\s/\"'`]{5,128})@(?!localhost|127\.0\.0\.1)(?=[\w\[${])",
    ),
    _Shape(
        "password in a URL",
        "://",
        rf"://(?:[\w.-]{{2,64}}+(?<!\.com)(?<!\.org))?:{_NOT_A_PORT}"
        r"(?P<secret>[^\s@\"'`]{5,128}+)@(?!localhost|127\.0\.0\.1)(?=[\w\[${])",
    ),
    _Shape(
        "database login",
        "jdbc:oracle sqlplus sqlldr expdp impdp",
        r"(?i)\b(?:jdbc:oracle:\w{3,4}:|(?:sqlplus|sqlldr|expdp|impdp) (?:-\w{1,9} ){0,3}(?:userid=)?[\"']?)"
        r"[\w$#]{1,64}/\"?(?P<secret>[^\s@\"'`]{4,128}+)\"?@(?!(?://)?(?:localhost|127\.0\.0\.1))",
    ),
    _Shape(
        "database login",
        "@// :152",
        r"(?<![\w/.-])\w{1,64}/(?P<secret>[^\s/@\"'`]{4,128}+)@(?!(?://)?(?:localhost|127\.0\.0\.1))"
        r"(?://\w|[\w.-]{1,128}:152\d\b)",
        is_sure=False,
    ),
    _Shape("token in a URL", "://", r"://(?P<secret>(?=[A-Za-z]{0,64}\d)[A-Za-z\d]{20,200}+)@"),
    _Shape(
        "webhook address",
        "hooks",
        r"(?:hooks\.slack\.com/(?:services|workflows|triggers)|discord(?:app)?\.com/api/webhooks"
        r"|webhook\.office\.com/webhookb2|hooks\.zapier\.com/hooks/catch)/(?P<secret>[\w/@-]{14,})",
    ),
    _Shape(
        "credential",
        "bearer authorization",
        r"(?i:\bbearer|authorization[\"']?: [\"']?(?:basic|token)) "
        r"(?P<secret>(?=[\w.+/~-]{0,60}[\d=])[\w.+/=~-]{12,}(?<!\.))",
    ),
    _Shape("password", "passw passp passc pin kennw senha contrase passe парол 密码 パスワ", _TOLD, is_sure=False),
    _Shape("password", "passw passp passc _pass _pwd _secret", _TOLD_WORD, is_sure=False),
    _Shape("password", "passw passp", _TOLD_IN_QUOTES, is_sure=False),
    _Shape("password", "password", rf"(?i){_QUOTED_WORD} as (?:the|its) password(?=[.,;)]|\s*$)", is_sure=False),
    _Shape(
        "password",
        "mysql sshpass curl redis-cli",
        r"\b(?:mysql\w{0,5} [^\n]{0,80}?(?<= )-p|sshpass\s-p ?|redis-cli [^\n]{0,80}?(?<= )-a "
        r"|curl [^\n]{0,200}?(?<= )(?:-u|--user) [\"']?[\w.@-]{1,64}:)"
        r"[\"']?(?P<secret>[^\s\"'`\\]{6,128})",
        is_sure=False,
    ),
    _Shape(
        "password",
        "password",
        r"(?i)(?<![\w.$-])(?P<secret>(?=[!-~]{0,64}?[a-z]\d+[a-z!@#$%&*])[\w!@#$%&*]{6,64}+)[\"'`]?"
        r" (?:as|is) (?:the|its|our) (?:[\w-]{1,32} ){0,2}password(?![\w-]| (?:hash|manager|field))",
        is_sure=False,
    ),
    _Shape("password", "</pass", r"(?i)<pass(?:word|phrase)>(?P<secret>[^\s<>]{4,128})</", is_sure=False),
    _Shape(
        "session cookie",
        "cookie:",
        r"(?i)\bcookie: [^\n]{0,200}?(?:sess|sid)\w{0,9}=(?P<secret>[\w%.+/=-]{16,})",
        is_sure=False,
    ),
    _Shape(
        "identity number",
        "ssn social",
        r"(?i)\b(?:ssn|social security)\D{0,20}(?P<secret>\d{3}-\d\d-\d{4})",
        is_sure=False,
    ),
)

_NAME_TELLS = "pass pwd pw secret token key cred auth salt pepper pin"
_PASSWORD_NAME = r"\w*(?:password|passwd|passphrase|passcode|secret)|(?<=\w )(?:pass|pwd|pw|pin|salt|pepper)|^pin$"
_KEY_NAME = (
    r"\w*(?:token|apikey|accesskey|secretkey|privatekey)|credentials?|creds|(?:auth|authorization|(?<=\w )key)$"
    r"|(?:api|access|private|signing|encryption|master|license|account|auth) key"
)
_ABOUT_A_SECRET = (
    r"\b(?:ttl|length|len|size|min|max|count|limit|budget|age|days|hours|minutes|seconds|secs|ms|timeout|expir\w+"
    r"|lifetime|rounds|cost|url|uri|endpoint|host|port|path|file|dir|name|id|ids|arn|ref|env|var|header|field|param"
    r"|prefix|suffix|type|kind|format|pattern|regex|algorithm|alg|method|mode|policy|scopes?|issuer|audience|version"
    r"|provider|backend|store|manager|class|enabled|required|label|message|error|template|hasher|source|usage|stdin)\b"
)
"""After the word for a secret, one of these makes it a setting: `TOKEN_TTL`, `PASSWORD_FILE`."""
_HARMLESS_NAME = (
    r"^(?:max|min|num|is|has|use|show|require|allow|enable)\b|\b(?:public|publishable|primary|foreign|sort|partition"
    r"|cache|storage|config|lookup|idempotency|object|hot|short|map|query|index|state|meta|routing|row|group) key$"
    r"|\b(?:bos|eos|pad|unk|sep|cls|mask|stop|start|end|next|page|design|color|cancellation) token$"
)
_PLACEHOLDER = (
    r"(?i:your|x{4}|change[_-]?(?:me|this|it)|replace[_-]?me|placeholder|redacted|dummy|^(?:fake|example|sample)"
    r"|[_-]here$|^(?:(?:my|some|the|test|dev)[_-]?)?(?:pass(?:word|wd)?|pwd|secret|token|(?:api[_-]?)?key|value)$"
    r"|^(?:unset|none|null|nil|undefined|empty|blank|true|false|yes|no|on|off|required|optional|todo|string|str|test"
    r"|default|missing|disabled|enabled|postgres|root|admin|guest)$)|\*{3}|\.{3}|…|^(.)\1*$|^<.*>$|^<[\w -]+$"
    r"|^\[.*\]$|\$[{(]|\{\{"
    r"|^\{[\w.]*\}?$|^\$(?:[A-Z_][A-Z_\d]*|[a-z_]+\d?|\d|env:\w+)$|^%(?:\w+%|s|\(\w+\)s)$"
)
_ELSEWHERE = (
    r"[A-Z]+(?:_[A-Z\d]+)+|[A-Za-z_]+(?:(?:\.|::|->)[A-Za-z_]\w*)+|[\w.:]+[(\[<](?:.*[)\]>(\[]|[a-z_]*)"
    r"|(?:~|\.{0,2})(?:/[\w.-]+)+/?"
    r"|[a-z_.-]+(?:/[a-z_.-]+\d?)+|\w+://[^@?]*|[\w./-]+\.[a-z]{1,4}(?::\d+)?|[\w.+-]+@[a-z-]+(?:\.[a-z]+)+"
    r"|arn:.*|[~^<>=v]{0,2}\d+\.\d+[\w.+-]*|\d{4}-\d\d-\d\d.*"
)
"""A variable, a call, a path, an address, a version or a date. It tells of the secret, and is not the secret."""
_CONSTANT, _IDENTIFIER = r"[A-Z_]+\d?", r"[A-Za-z]+(?:_[a-z]+|[A-Z][a-z]+)\w*"
_BINDING = (
    r"(?<![\w/-])(?P<name>(?P<flag>--|(?<=ENV ))?[\w-]{2,80}+)[\"'`*\]]{0,3}+"
    r"(?=(?P<link>(?:: ?[A-Za-z]{3,9} )?[ \t]{0,20}(?::=|=>|[?=]?=|:)\*{0,2}[ \t]{0,20}|, (?=[\"'])"
    r"| (?:(?:is|was|now|set|still|currently|defaults?|changed|to|equals) ){1,4}|(?(flag) |(?!)))"
    r"(?:(?P<quote>[\"'`])[\"']?(?P<quoted>[^\n\"'`]{3,400}+)[\"'`]"
    r"|(?P<opened>[\"'`])?(?P<bare>(?:(?![&;,]\w{1,40}=|\\n|\)\]|\]\()[^\s\"'`]){3,400}+)))"
)
"""A name and what it is given, in code, a setting, a command or a sentence."""
_BINDING_BELOW = (
    r"(?m)^(?P<indent>[ \t]{0,40}+)(?:- )?(?P<entry>name: )?[\"']?(?P<name>[\w.-]{2,80}+)[\"']?"
    r"(?(entry)|:(?: [|>][+-]?)?)[ \t]*\r?\n(?P=indent)(?(entry)[ \t]*value: |[ \t]+)"
    r"[\"']?(?P<secret>[^\s\"'`]{4,400}+)(?<!:)[\"']?(?: +#.*)?[ \t\r]*$"
)
"""In YAML, a value on the line below its key, or below `name: KEY`."""
_CELL = r"(?:(?m:^)|\|)[ \t>*`]*+(?P<words>(?:\\\||[^|])*+)"
_MOST_CELLS = 40
_PASSWORD_LABEL = (
    r"[A-Z\d_]{1,40}_PASS(?:WORD)?"
    r"|(?i:(?!(?:needs?|requires?|has|uses|with|without|no|validate|verify|check|hash|reset|change|forgot|show|set) )"
    r"(?:[\w-]{1,20} ){0,2}"
    r"(?:pass(?:word|phrase|code|wort)s?|contraseña|senha|mot de passe|пароль|密码|パスワード)(?: \(.{1,30}\))?:?)"
)
"""And not "Needs password" or "Password hashing"."""
_VALUE_LABEL = r"(?i)(?:default |example )?value|default|example"
_TOLD_KEY = (
    r"(?i)\b(?:api|access|secret|license|signing|encryption|master) key(?: for(?: [\w.-]{1,64}){1,3}?)?"
    r"(?: is(?: now)?:?|:) [\"'`]?(?P<secret>[\w+/=-]{12,200}+)(?!\.\w)"
)
"""A key whose name is two words, as it is in a sentence."""
_CUE = (
    r"(?i)\b(?:pw|pwd|pass(?:word|phrase|code)|secret|token|(?:api|access|license|signing|encryption)[ _-]?key|creds"
    r"|credentials?|log ?in|sign in)\b"
)
_WORD = r"(?<![^\s\"'`:=])(?<!commit )(?<!hash )(?<!sha256:)[A-Za-z\d!@#$%^&*]{9,64}+(?![^\s\"'`.,;)])(?!\.\w)"
_NUMBERED_NAME = (
    r"(?i)base\d\d|sha\d+|utf\d+|oauth2|argon2|pbkdf2|int\d\d|[hre]s\d{3}|aes\d+|x509|ed25519"
    r"|v\d+|s3|ec2|i18n|k8s|auth0"
)
_CUE_TELLS = "pw pass secret token key cred log sign"
_NEAR = 80
_ANY_TELL = "|".join(map(re.escape, " ".join([*(shape.tells for shape in _SHAPES), _NAME_TELLS, _CUE_TELLS]).split()))
_CARD = r"[456](?<![\w.-].)\d{3}(?<=4...|5[1-5]..|6011)(?:[ -]?\d{4}){3}(?![\w-])"
_TEST_CARDS = ("4242424242424242", "4111111111111111", "5555555555554444")


def find_secrets(text: str) -> Iterator[Secret]:
    """Yield each secret once, in the order of the text."""
    found = [*_cards(text)]
    if re.search(_ANY_TELL, text.lower()):
        for search in (_by_shape, _by_name, _below_a_name, _in_tables, _told_keys, _near_a_cue):
            found += search(text)
    merged: list[Secret] = []
    for secret in sorted(found, key=lambda secret: (secret.start, not secret.is_sure)):
        if merged and secret.start < (last := merged[-1]).end:
            merged[-1] = (last if last.is_sure else secret)._replace(start=last.start, end=max(last.end, secret.end))
        else:
            merged.append(secret)
    yield from merged


def redact(text: str, whole: str = "") -> str:
    """`whole` is what the text was cut from. It may show a secret that the part alone does not, as a table's does."""
    for known in sorted(secrets_in(whole), key=len, reverse=True) if whole else ():
        text = text.replace(known, REDACTED)
    pieces, done = [], 0
    for secret in find_secrets(text):
        pieces += [text[done : secret.start], REDACTED]
        done = secret.end
    return "".join([*pieces, text[done:]])


def without_secrets(document: object) -> Any:
    """Give a result as JSON holds it, with each string redacted. Once serialised, its quotes would hide a secret."""
    if isinstance(document, str):
        return redact(document) if len(document) > _SHORTEST else document
    if isinstance(document, dict):
        return {name: without_secrets(item) for name, item in document.items()}
    if isinstance(document, list | tuple):
        return [without_secrets(item) for item in document]
    if document is None or isinstance(document, int | float):
        return document
    return without_secrets(to_plain(document))


def is_secret(name: str, value: str) -> bool:
    """Say whether a value, given to a constant or a setting of this name, must not be shown."""
    value = value.strip().strip("\"'`")
    if any(find_secrets(value)) or any(map(_is_random, re.findall(r"[A-Za-z\d]{16,}", value))):
        return True
    if not (kind := _kind_of(name)) or len(value) < 3 or re.search(_PLACEHOLDER, value[:400]):
        return False
    if re.fullmatch(r"[\d._-]{1,9}", value):
        return kind == "password" and len(value) >= 4
    return True


def speaks_of_a_secret(text: str) -> bool:
    """Say whether a line has a word such as "password", be that only as part of a name."""
    return bool(re.search(rf"{_CUE}|\bauth\b", re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", text)))


def is_written_over(before: str, after: str) -> bool:
    """Say whether an edit puts our mark where a secret stood, as one does that starts from the text that we showed."""
    return after.count(REDACTED) > before.count(REDACTED) and any(one not in after for one in secrets_in(before))


def secrets_in(text: str) -> set[str]:
    return {text[secret.start : secret.end] for secret in find_secrets(text)}


def secret_in(text: str) -> str:
    """Give the reason to refuse a text that holds a secret, or nothing."""
    found = next(find_secrets(text), None)
    return f"it seems to hold a secret ({found.kind})" if found else ""


def _tells(tells: str, lowered: str) -> bool:
    return any(tell in lowered for tell in tells.split())


def _by_shape(text: str) -> Iterator[Secret]:
    lowered = text.lower()
    for shape in (shape for shape in _SHAPES if _tells(shape.tells, lowered)):
        for found in re.finditer(shape.pattern, text):
            if shape.kind == "private key" or not re.search(_PLACEHOLDER, found["secret"][:400]):
                yield Secret(shape.kind, *found.span("secret"), shape.is_sure)


def _kind_of(name: str) -> str:
    """Tell whether a name is that of a password, which may be any word, of a key, or of neither."""
    words = " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name[-200:])).lower()
    for kind, pattern in (("password", _PASSWORD_NAME), ("key", _KEY_NAME)):
        found = re.search(rf"\b(?:{pattern})\b", words)
        if found and not re.search(_ABOUT_A_SECRET, words[found.end() :]) and not re.search(_HARMLESS_NAME, words):
            return kind
    return ""


def _by_name(text: str) -> Iterator[Secret]:
    start = 0
    for line in text.split("\n"):
        at, end = start, start + len(line)
        has_name = _tells(_NAME_TELLS, line.lower())
        while has_name and (found := re.compile(_BINDING).search(text, at, end)):
            at = found.end()
            if _tells(_NAME_TELLS, found["name"].lower()) and (kind := _kind_of(found["name"])):
                yield from filter(None, [_bound(found, kind)])
                at = max(at, found.end("bare") if found["link"].strip() in ("=", ":") else 0)
        start = end + 1


def _below_a_name(text: str) -> Iterator[Secret]:
    if "\n" not in text or not _tells(_NAME_TELLS, text.lower()):
        return
    for found in re.finditer(_BINDING_BELOW, text):
        kind, value = _kind_of(found["name"]), found["secret"]
        if not kind or re.search(_PLACEHOLDER, value) or re.fullmatch(_ELSEWHERE, value):
            continue
        if kind == "password" or (len(value) >= 8 and _is_mixed(value)):
            yield Secret("credential", *found.span("secret"), is_sure=False)


def _in_tables(text: str) -> Iterator[Secret]:
    """Take a cell for the secret that the head of its column names, or a cell to its left."""
    for table in re.finditer(r"(?m)(?:^[^|\n]*+\|.*\n?)+", text) if "|" in text else ():
        heads: list[str] = []
        words: list[str] = []
        for row in re.compile(".+").finditer(text, *table.span()) if _tells(_NAME_TELLS, table[0].lower()) else ():
            if not row[0].strip("|:-> \t\r"):  # the rule below the header
                heads = words
                continue
            cells = list(re.compile(_CELL).finditer(text, *row.span()))[:_MOST_CELLS]
            words = [cell["words"].rstrip(" \t\r*`") for cell in cells]
            for at, cell in enumerate(cells):
                value = words[at].partition(" (")[0].rstrip("*`")
                if _fills_a_secrets_cell(value, words[:at], heads[at : at + 1]):
                    yield Secret("credential", cell.start("words"), cell.start("words") + len(value), is_sure=False)
            heads = heads or words


def _fills_a_secrets_cell(value: str, left: list[str], above: list[str]) -> bool:
    """Under "Password", any word will do. Beside it, a plain word is a type or a purpose unless it is under "Value"."""
    if not re.fullmatch(r"(?=.*\w)(?!\(|.*`[ ,])[ -~]{4,400}", value) or re.search(_PLACEHOLDER, value):
        return False
    if re.fullmatch(_ELSEWHERE, value) and not re.fullmatch(r"[A-Z][A-Za-z.]+\d+", value):
        return False
    is_a_password = re.compile(_PASSWORD_LABEL).fullmatch
    is_a_value = any(map(re.compile(_VALUE_LABEL).fullmatch, above)) and any(map(is_a_password, left))
    if is_a_value or any(map(is_a_password, above)):
        return all(len(word) > 3 and not re.fullmatch(_SAID_OF_A_PASSWORD, word) for word in value.lower().split())
    labels = [label for label in (*left[-1:], *above) if len(label) < 40 and " " not in value]
    if value.isdigit():
        return any(label == "PIN" or is_a_password(label) for label in labels)
    if any(is_a_password(label) or label.lower() == "secret" for label in labels):
        return len(value) >= _SHORTEST and _is_mixed(value)
    return len(value) >= 10 and _is_random(value) and any(map(_kind_of, labels))


def _bound(found: re.Match[str], kind: str) -> Secret | None:
    """Judge one binding. Prose and code bind many plain words to such names, so the value must look the part."""
    name, link, group = found["name"], found["link"], "quoted" if found["quoted"] else "bare"
    value = found[group]
    is_argument = found.string.endswith(('("', "('"), 0, found.start())
    if link == ", " and not (is_argument and name.isupper()):
        return None
    if group == "bare":
        value = value.rstrip(".,;:\\")
        value = value if "(" in value else value.rstrip(")}]")
    if re.search(_PLACEHOLDER, value) or re.fullmatch(_ELSEWHERE, value):
        return None
    start, end = found.start(group), found.start(group) + len(value)
    is_word = " " not in value
    if is_word and len(value) >= 12 and _is_random(value):
        return Secret("credential", start, end)
    if link.strip().replace(" ", "").isalpha() and re.fullmatch(_CONSTANT if name.isupper() else _IDENTIFIER, value):
        return None  # as in a rename
    if _is_literal(found) and value == value.strip():
        if kind == "password" and len(value) >= 4 and (is_word or name.lower() != "password"):
            return Secret("credential", start, end, is_sure=False)
        if is_word and len(value) >= 8 and re.search("TOKEN|API_?KEY", name):
            return Secret("credential", start, end, is_sure=False)
    return Secret("credential", start, end, is_sure=False) if is_word and len(value) >= 8 and _is_mixed(value) else None


def _is_literal(found: re.Match[str]) -> bool:
    """Tell whether a binding gives the value itself, as `NAME=word` does and `name = word` does not."""
    link, quote = found["link"].strip(), found["quote"] or found["opened"]
    if "default" in link:
        return bool(quote) or found["name"].isupper()
    if not found["name"].isupper():
        return quote in ('"', "'") and ("=" in link or ":" in link)
    is_yaml = found.end("bare") == found.endpos and found.string.endswith(("  ", "- "), 0, found.start())
    is_variable = found["link"] != "=" and re.fullmatch(_IDENTIFIER, found["bare"] or "")
    return bool(quote) or ((link == "=" or is_yaml) and not is_variable)


def _is_mixed(value: str) -> bool:
    """Tell whether letters come with digits or signs, other than as in `sha256` or in code."""
    rest = re.sub(_NUMBERED_NAME, "", value)
    is_code = re.match(r"[\w.]+[(\[]|[\d.]+[a-z-]+$", value)
    return not is_code and bool(re.search(r"[A-Za-z]", rest) and re.search(r"\d|\w[!@#$%^&*]\w", rest))


def _is_random(value: str) -> bool:
    """Tell whether no one would choose this as a name: it changes between letters, digits and signs too often."""
    runs = re.findall(r"\d+|[!@#$%^&*]+|[A-Z]?[a-z]+|[A-Z]+(?![a-z])", re.sub(_NUMBERED_NAME, "", value))
    odd = [run for run in runs if not run.isalpha()]
    return _is_mixed(value) and (len(odd) >= 2 or len("".join(runs)) < 3 * len(runs))


def _told_keys(text: str) -> Iterator[Secret]:
    if " key" not in text.lower():
        return
    for found in re.finditer(_TOLD_KEY, text):
        key = found["secret"]
        if _is_random(key) and not re.search(_PLACEHOLDER, key) and not re.fullmatch(_ELSEWHERE, key):
            yield Secret("credential", *found.span("secret"), is_sure=False)


def _near_a_cue(text: str) -> Iterator[Secret]:
    """Take a random word for the secret that its line speaks of. A commit's hash is never one."""
    if not _tells(_CUE_TELLS, text.lower()):
        return
    for word in re.finditer(_WORD, text):
        is_hex = re.fullmatch(r"[a-f\d]+", word[0])
        if word[0].isalpha() or (len(word[0]) not in (32, 48) if is_hex else word[0].islower() or word[0].isupper()):
            continue
        before = text[max(0, word.start() - _NEAR) : word.start()].rpartition("\n")[2]
        after = text[word.end() : word.end() + _NEAR].partition("\n")[0]
        if re.search(_CUE, f"{before} {after}") and _is_random(word[0]) and not re.search(_PLACEHOLDER, word[0]):
            yield Secret("password", *word.span(), is_sure=False)


def _cards(text: str) -> Iterator[Secret]:
    for found in re.finditer(_CARD, text):
        digits = re.sub(r"\D", "", found[0])
        checksum = sum(sum(divmod(int(digit) * (2 - at % 2), 10)) for at, digit in enumerate(digits))
        if checksum % 10 == 0 and digits not in _TEST_CARDS:
            yield Secret("card number", *found.span(), is_sure=False)
