"""The words that each kind puts in place of stale ones, and when it leaves a line alone."""

import re

import pytest

import stilltrue
from helpers.common import source
from stilltrue.repair.plan import plan
from stilltrue.verify.evidence.view import View
from stilltrue.verify.passes import Pass

MAIL = "def send_digest(user):\n    deliver(user.email, render('digest'))\n"
SLUG = "def slugify(text):\n    return text.lower().replace(' ', '-')\n"
CLAMP = "def clamp(number):\n    return max(0, number)\n"
TOTAL = """def total(order):
    lines = [line.price * line.count for line in order.lines if line.is_billed]
    return sum(lines)
"""
DIALOG = "".join(f"  def {part}\n    content_tag(:{part}, title)\n  end\n" for part in ("header", "body", "footer"))
DRY_RUN = 'parser.add_argument(\n    "--dry-run",\n    help="show what would be sent",\n)\n'
CLAP = "#[derive(Parser)]\nstruct Args {\n    dry_run: bool,\n}\nfn main() {\n    if args.dry_run { show() }\n}\n"
PIER = {"pyproject.toml": '[project]\nname = "pier"\n[project.scripts]\npier = "pier.cli:app"\n'}
SYNC = "@app.command()\ndef sync():\n    push(everything)\n"
HEALTH = '@app.get("/api/health")\ndef health():\n    return ping(database)\n'
GUIDE = "# Guide\n\n## Local setup\n\nInstall the tools, then seed the database.\n\n## Releasing\n\nTag it.\n"
SCRIPTS = {"package.json": '{"scripts": {"build": "tsc", "test": "vitest"}}'}
CRATES = {f"crates/{name}/lib.rs": source(name) for name in ("core", "cli", "web")}
SYNC_CRATE = {"crates/sync/lib.rs": source("sync")}


def edit(path, text, *swaps, **others):
    """A file's commits: the text, and then each pair of old and new words swapped in turn."""
    commits = [{path: text, **others}]
    for old, new in zip(swaps[::2], swaps[1::2], strict=True):
        text = text.replace(old, new)
        commits.append({path: text})
    return commits


def move(old, new, **others):
    return [{old: source("moving"), **others}, {old: None, new: source("moving")}]


def manager(old, new):
    return [{old: "old\n", **SCRIPTS}, {old: None, new: "a lock file of another form\n"}]


def crate(name):
    return {
        "Cargo.toml": f'[dependencies]\n{name} = "1"\n',
        f"{name}/Cargo.toml": f'[package]\nname = "{name}"\nedition = "2021"\n',
        f"{name}/lib.rs": source("lib"),
    }


def react(old, new):
    return edit("package.json", f'{{"dependencies": {{"react": "{old}"}}}}', old, new)


BODY = "    def total(self):\n        return self.price * self.count\n"
PARTS = {"app/shop/orders.py": TOTAL, "app/shop/mail.py": MAIL + SLUG, "app/shop/limits.py": CLAMP + HEALTH + SYNC}
PACKAGE = [{"app/shop.py": "".join(PARTS.values()), "app/main.py": source("main")}, {"app/shop.py": None, **PARTS}]
ADD_UP = TOTAL.replace("total", "add_up")
MODULES = "".join(f'project.in(file("ai-{name}"))\n' for name in ("core", "agent-bedrock"))


def redirect(old, new, text="# Alerts\n\nA rollback is a deploy.\n", **others):
    """A file goes, and the README comes to name another."""
    return [
        {old: "Deploy, rollback, secrets, alerts.\n", "README.md": f"For the details, see {old} first.\n", **others},
        {old: None, new: text, "README.md": f"For the details, see {new} first.\n"},
    ]


TASKS = ".PHONY: all bump-repo\nall: bump-repo\nbump-repo:\n\t./old.sh --repo\n"
REPAIRED = {
    "module that was split into a package": (
        [
            {"app/prompts.py": TOTAL + MAIL},
            {"app/prompts.py": None, "app/prompts/__init__.py": TOTAL, "app/prompts/mail.py": MAIL},
        ],
        "Leave `app/prompts{.py|/}` alone.",
    ),
    "minimum that needs more places": (
        edit("package.json", '{"engines": {"node": ">=20"}}', "20", "22.6.0"),
        "It requires Node >= {20|22.6}.",
    ),
    "rule for a file that became a package": (
        move("src/git.rs", "src/git/mod.rs"),
        "---\npaths: src/git{.rs|/**}\n---\nNever force a push.",
    ),
    "rule for a file that joined others": (
        move("src/api.ts", "src/api/generated.ts", **{"src/api/client.ts": MAIL}),
        "---\npaths: src/api{.ts|/generated.ts}\n---\nIt is never edited.",
    ),
    "link that gave only the file's name": (
        move("docs/TESTING.md", "docs/checks.md"),
        "See [how we test]({./TESTING.md|docs/checks.md}).",
    ),
    "version of one module among several": (
        [
            {"agent/go.mod": "go 1.24.4\n", "info/go.mod": "go 1.18\n"},
            {"agent/go.mod": "go 1.26.0\n"},
            {"info/go.mod": "go 1.26.4\n"},
        ],
        "The agent needs Go {1.24.4|1.26.0}.",
    ),
    "file that went whole into a folder of its name": (
        move("src/mail.py", "src/mail/send.py"),
        "See `src/{mail|mail/send}.py`.",
    ),
    "page that others point away from": (
        redirect("docs/deploy.md", "docs/operations.md", **{"docs/operations.md": GUIDE}),
        "Rollbacks are in `docs/{deploy|operations}.md`.",
    ),
    "file rewritten under another name": (redirect("src/feed.py", "src/stream.py"), "See `src/{feed|stream}.py`."),
    "method of many classes": (
        [
            {
                f"shapes/{shape}.py": f"class {shape.title()}:\n{BODY.replace('total', name)}"
                for shape in ("arc", "box", "dot")
            }
            for name in ("net_total", "gross_total")
        ],
        "Each shape has `{net|gross}_total()`.",
    ),
    "task with another recipe": (
        [
            {"Makefile": TASKS},
            {"Makefile": TASKS.replace("bump-repo", "update-repos").replace("./old.sh --repo", "go run .")},
        ],
        "Run `make {bump-repo|update-repos}`.",
    ),
    "word among lines of one form": (edit("build.sbt", MODULES, "ai-", "uni-"), "See **{ai|uni}-agent-bedrock**."),
    "package of our own": (
        [
            crate("dock-lib"),
            dict.fromkeys(crate("dock-lib")) | crate("quay-lib"),
        ],
        "Models come with {dock|quay}-lib.",
    ),
    "package in an import": (
        edit("package.json", '{"name": "@shop/ui"}', "shop", "mall"),
        "```js\nimport Button from '@{shop|mall}/ui/button'\n```",
    ),
    "output below a folder that moved": (
        move("indexer/main.rs", "tools/indexer/main.rs"),
        "Run `./{|tools/}indexer/target/release/indexer build`.",
    ),
    "script beside a new folder of its name": (
        [{"pack.sh": source("pack")}, {"pack.sh": None, "deploy.sh": source("pack"), "pack/base.conf": "a = 1\n"}],
        "Run `{pack|deploy}.sh`.",
    ),
    "percentage": (edit("ci.yml", 'MIN_COVERAGE: "85"\n', "85", "95"), "Keep {85|95}% coverage."),
    "page in another format": (
        move("docs/index.html", "docs/index.md"),
        "The front page is `docs/index.{html|md}`.",
    ),
    "name that gave way to a longer one": (
        edit(
            "a.js",
            "".join(f"draw({n}, theme_id, dark_theme_id)\n" for n in range(4)) + "let theme_id = 1\n",
            " theme_id",
            " dark_theme_id",
        ),
        "Pass `{theme_id|dark_theme_id}`.",
    ),
    "function": (edit("mail.py", MAIL, "send_digest", "mail_summary"), "Call `{send_digest|mail_summary}()`."),
    "function renamed twice": (
        edit("mail.py", MAIL, "send_digest", "mail_summary", "mail_summary", "post_roundup"),
        "Call `mail.{send_digest|post_roundup}(user)`.",
    ),
    "function renamed as its file moves": (
        [
            {"a/bill.py": TOTAL.replace("total", "add_up")},
            {"a/bill.py": None, "b/sums.py": TOTAL.replace("total", "sum_up")},
        ],
        "Call `{add_up|sum_up}()`.",
    ),
    "function rewritten, by its callers": (
        [
            {"mail.py": MAIL, "job.py": "for user in users:\n    send_digest(user)\n"},
            {
                "mail.py": "def send_roundup(user):\n    queue(user.id)\n",
                "job.py": "for user in users:\n    send_roundup(user)\n",
            },
        ],
        "Call `{send_digest|send_roundup}()`.",
    ),
    "class before its method": (
        edit(
            "cart.ts",
            "class CartStore {\n  addItem(item) {\n    this.items.push(item);\n  }\n}\n",
            "CartStore",
            "Basket",
        ),
        "Use `{CartStore|Basket}.addItem`.",
    ),
    "qualified name with a namesake": (
        edit(
            "config/config.go",
            "type Service struct {\n\tpath string\n}\n",
            "Service",
            "Store",
            **{"files/a.go": "type Service struct{}\n"},
        ),
        "Read through `config.{Service|Store}`.",
    ),
    "name in a sample": (
        edit("mail.py", MAIL, "send_digest", "mail_summary"),
        "```python\n{send_digest|mail_summary}(me)\n```",
    ),
    "function's new file": (
        [{"app/utils.py": SLUG + CLAMP}, {"app/utils.py": CLAMP, "app/text.py": SLUG}],
        "`slugify()` is defined in `app/{utils|text}.py`.",
    ),
    "function's new module": (
        [{"app/utils.py": SLUG + CLAMP}, {"app/utils.py": CLAMP, "app/text.py": SLUG}],
        "Call `{utils|text}.slugify()`.",
    ),
    "flag": (edit("cli.py", DRY_RUN, "dry-run", "preview"), "Pass `--{dry-run|preview}` first."),
    "flag made from a field": (edit("main.rs", CLAP, "dry_run", "check_only"), "Pass `--{dry-run|check-only}` first."),
    "variable": (
        edit("pay.py", 'region = os.environ["PAY_REGION"]\n', "PAY_", "BANK_"),
        "Set `${PAY|BANK}_REGION` first.",
    ),
    "script": (edit("package.json", SCRIPTS["package.json"], "build", "compile"), "Run `npm run {build|compile}`."),
    "script that npm has no word for": (
        edit("package.json", SCRIPTS["package.json"], '"test"', '"unit"'),
        "Run `npm {test|run unit}`.",
    ),
    "target": (
        edit("Makefile", "ship:\n\trsync -a dist web:\n", "ship", "deploy"),
        "Run `make {ship|deploy} ENV=live`.",
    ),
    "task in another runner": (
        [{"Makefile": "db-seed:\n\tseed\n"}, {"Makefile": None, "mise.toml": '[tasks."db:seed"]\nrun = "seed"\n'}],
        "Run `{make db-seed|mise run db:seed}`.",
    ),
    "task's folder": (
        [
            {"qa/sql/Makefile": "run:\n\tsqltest all\n"},
            {"qa/sql/Makefile": None, "conformance/Makefile": "run:\n\tsqltest all\n"},
        ],
        "Run `make -C {qa/sql|conformance} run`.",
    ),
    "subcommand": (edit("pier/cli.py", SYNC, "sync", "send_up", **PIER), "Run `pier {sync|send-up} --all`."),
    "route": (edit("main.py", HEALTH, "/health", "/live"), "Liveness is `GET /api/{health|live}`."),
    "heading": (
        edit("docs/guide.md", GUIDE, "Local setup", "First steps, on a Mac"),
        "See [this](docs/guide.md#{local-setup|first-steps-on-a-mac}).",
    ),
    "thousands": (edit("limits.py", "MAX_ROWS = 5_000\n", "5_", "12_"), "`MAX_ROWS` is {5|12},000."),
    "no thousands": (edit("limits.py", "MAX_ROWS = 5_000\n", "5_", "12_"), "`MAX_ROWS` is {5|12}000."),
    "unit": (edit("limits.py", "WAIT_MS = 500\n", "500", "750"), "`WAIT_MS` is {500|750}ms."),
    "quotes": (edit("models.py", 'DEFAULT_MODEL = "small-v1"\n', "v1", "v2"), "`DEFAULT_MODEL = 'small-{v1|v2}'`"),
    "default": (
        edit("cli.py", 'add("--host", default="0.0.0.0")\n', "0.0.0.0", "10.0.0.1"),
        "`--host` binds (default: `{0.0.0.0|10.0.0.1}`)",
    ),
    "port": (edit("app.py", "listen(8080)\n", "8080", "9090"), "Open http://localhost:{8080|9090}/admin."),
    "major version": (react("^18.2.0", "^19.1.0"), "We are on React {18|19}."),
    "version with a sign": (react("^18.2.0", "^19.1.0"), "We are on React ^{18.2|19.1}."),
    "version with an x": (react("^18.2.0", "^19.1.0"), "We are on React v{18|19}.x."),
    "least version": (
        edit("pyproject.toml", '[project]\nrequires-python = ">=3.9"\n', "3.9", "3.12"),
        "Needs Python 3.{9|12}+.",
    ),
    "release": (edit("Cargo.toml", '[package]\nversion = "1.4.0"\n', "1.4", "1.5"), "**Version**: 1.{4|5}.0"),
    "literal": (
        edit("seeds.rb", 'User.create!(email: "admin@harbour.test")\n', "admin", "owner"),
        "Sign in as {admin|owner}@harbour.test.",
    ),
    "count": ([CRATES, SYNC_CRATE], "There are {3|4} crates in `crates/`."),
    "count in words": ([CRATES, SYNC_CRATE], "{Three|Four} crates are in `crates/`."),
    "manager's script": (
        manager("pnpm-lock.yaml", "package-lock.json"),
        "Run `{pnpm build --watch|npm run build -- --watch}`.",
    ),
    "manager's own test runner": (manager("package-lock.json", "bun.lock"), "Run `{npm|bun run} test`."),
    "manager's install": (
        manager("package-lock.json", "pnpm-lock.yaml"),
        "Run `{npm install --save-dev|pnpm add -D} zod`.",
    ),
    "manager for Python": (manager("poetry.lock", "uv.lock"), "```sh\n{poetry install|uv sync}  # once\n```"),
    "manager in prose": (manager("poetry.lock", "uv.lock"), "Packages are managed with {Poetry|uv}."),
    "lost parameter": (
        edit("a.py", "def view_note(name, page=1):\n    pass\n", ", page=1", ""),
        "`view_note(name{, page|})`",
    ),
    "renamed parameter": (
        edit("a.py", "def view_note(name, page=1):\n    pass\n", "name", "key"),
        "`view_note({name|key}, page)`",
    ),
    "file in another format": (
        [{"App.sln": "Project one\n"}, {"App.sln": None, "app.slnx": "<Solution/>\n"}],
        "Run `dotnet build {App.sln|app.slnx}`.",
    ),
    "split file, by the name in the sentence": (
        [
            {"app/utils.py": TOTAL + MAIL + SLUG},
            {"app/utils.py": None, "app/orders.py": TOTAL + MAIL, "app/text.py": SLUG},
        ],
        "`slugify()` is in `app/{utils|text}.py`.",
    ),
    "label in another script": (
        move("docs/設計/a.md", "docs/詳細/a.md"),
        "See [docs/{設計|詳細}/a.md](./docs/{設計|詳細}/a.md).",
    ),
    "bare name that becomes an index": (
        move("src/a/prices.ts", "lib/prices/index.ts"),
        "See `{prices|lib/prices/index}.ts`.",
    ),
    "bare name": (move("src/a/prices.py", "lib/b/rates.py"), "Prices are in `{prices|rates}.py`."),
    "link and label": (
        move("docs/setup.md", "docs/start.md"),
        "See [docs/{setup|start}.md](docs/{setup|start}.md#top).",
    ),
    "file that became a package": (PACKAGE, "Billing is in `app/{shop.py|shop/}`."),
    "file that became a package, in a tree": (PACKAGE, "```\napp/\n├── main.py\n└── {shop.py|shop/}\n```"),
    "heading and label": (
        edit("docs/guide.md", GUIDE, "Local setup", "First steps"),
        "See [guide.md#{local-setup|first-steps}](docs/guide.md#{local-setup|first-steps}).",
    ),
    "manager's update": (manager("pnpm-lock.yaml", "package-lock.json"), "Run `{pnpm|npm} update`."),
    "function renamed into another package, with its caller": (
        [
            {"web/bill.py": ADD_UP + CLAMP, "job.py": "due = add_up(order)\n"},
            {
                "web/bill.py": CLAMP,
                "ledger/sums.py": ADD_UP.replace("add_up", "sum_up"),
                "job.py": "due = sum_up(order)\n",
            },
        ],
        "Call `{add_up|sum_up}()`.",
    ),
    "top of a tree": (
        [
            {f"src/api/{name}.py": source(name) for name in "ab"},
            {
                **dict.fromkeys(["src/api/a.py", "src/api/b.py"]),
                **{f"src/http/{name}.py": source(name) for name in "ab"},
            },
        ],
        "```\nsrc/{api|http}/\n├── a.py\n└── b.py\n```",
    ),
}
LEFT = {
    "value that the prose repeats": (
        edit("queue.py", "RETRY_AFTER = 1800\n", "1800", "300"),
        "With `RETRY_AFTER = 1800`, a job is released after 1800s.",
    ),
    "first of the supported versions": (
        edit("pyproject.toml", '[project]\nrequires-python = ">=3.10"\n', "3.10", "3.12"),
        "It runs on Python 3.10, 3.11 and 3.12.",
    ),
    "manager that the paragraph forbids": (manager("bun.lock", "package-lock.json"), "Run `bun install`. Avoid npm."),
    "release with its hash": (
        edit("pins.json", '{"sdk": "1.29.0"}', "1.29", "1.30"),
        "The sdk is at `v1.29.0@e12cbd7`.",
    ),
    "method that its renamed type has lost": (
        [
            {"net.py": f"class TlsGate:\n{BODY}    def spawn(self):\n        pass\n"},
            {"net.py": f"class RoleGate:\n{BODY}\ndef spawn():\n    pass\n"},
        ],
        "Start it with `TlsGate.spawn`.",
    ),
    "feature of a replaced manager": (manager("bun.lock", "pnpm-lock.yaml"), "Tests use Bun's own runner."),
    "value that is now computed": (
        edit("ship.sh", 'HOME_BASE="mini"\n', "mini", "${DEVICE:-$USUAL}"),
        'It is fixed: `HOME_BASE="mini"`.',
    ),
    "code that others gave up for older code": (
        redirect("src/feed.py", "src/stream.py", **{"src/stream.py": MAIL}),
        "`src/feed.py` parses feeds.",
    ),
    "count whose ways have parted": (
        [{f"spec/{name}.rb": "a" for name in "abc"}, {"spec/d.rb": "a", "spec/admin/e.rb": "a"}],
        "There are 3 specs in `spec/`.",
    ),
    "value among several": (
        [
            {"a.py": "class A:\n    max_depth = 10\nclass B:\n    max_depth = 0\n"},
            {"a.py": "class B:\n    max_depth = 0\n"},
        ],
        "`max_depth` is 10.",
    ),
    "page about something else": (redirect("docs/deploy.md", "docs/billing.md", "Invoices."), "Read `docs/deploy.md`."),
    "page that the sentence has too": (
        redirect("docs/deploy.md", "docs/operations.md"),
        "Read `docs/deploy.md` and `docs/operations.md`.",
    ),
    "root package's bare name": (
        edit("package.json", '{"name": "my-shop"}', "my-", "@acme/"),
        "Run `heroku logs -a my-shop`.",
    ),
    "prerelease": (react("19.0.0-beta.1", "19.1.0"), "We are on React 19.0.0-beta.1."),
    "call with other arguments": (
        edit("a.go", "".join(f"id{n} := mux.Vars(r, {n})\n" for n in range(9)), "mux.Vars", "req.PathValue"),
        "Read them with `mux.Vars(r)`.",
    ),
    "package given to a command": (PACKAGE, "Run `python app/shop.py`."),
    "package that the tree already has": (PACKAGE, "```\napp/\n├── shop/\n└── shop.py\n```"),
    "lookalike in another package": (
        [{"web/bill.py": ADD_UP + CLAMP}, {"web/bill.py": CLAMP, "ledger/sums.py": TOTAL}],
        "Call `add_up()`.",
    ),
    "private helper": (edit("bill.py", ADD_UP, "add_up", "_sum_lines"), "Call `add_up()`."),
    "method that one implementation of many renamed": (
        [
            {f"{name}.py": ADD_UP + CLAMP for name in "abc"},
            {"a.py": TOTAL + CLAMP, "b.py": CLAMP, "c.py": CLAMP},
        ],
        "Each has `add_up()`.",
    ),
    "one of a family of names in a sample": (
        [{"cart.py": f"class CartItem:\n{BODY}"}, {"cart.py": f"class BasketItem:\n{BODY}"}],
        "```python\nitem = CartItem(CartItemId(1))\n```",
    ),
    "unrelated function": (
        [{"mail.py": MAIL}, {"mail.py": "def parse_bounce(user):\n    return Bounce(user.inbox.last)\n"}],
        "Call `send_digest()`.",
    ),
    "class put into a namespace": (
        [
            {"dialog_part.rb": f"class DialogPart\n{DIALOG}end\n"},
            {"dialog_part.rb": None, "kit/dialog.rb": f"class Kit::Dialog\n{DIALOG}end\n"},
        ],
        "Render `DialogPart` there.",
    ),
    "sibling function": (
        [
            {"db.py": "def get_user(key):\n    return db.get(User, key)\n"},
            {"db.py": "def get_team(key):\n    return db.get(Team, key)\n"},
        ],
        "Call `get_user()`.",
    ),
    "empty function": (
        edit("a.py", "def send_digest():\n    pass\n", "send_digest", "parse_bounce"),
        "Call `send_digest()`.",
    ),
    "name that was there before": (
        [
            {"mail.py": MAIL + MAIL.replace("send_digest", "send_other")},
            {"mail.py": MAIL.replace("send_digest", "send_other")},
        ],
        "Call `send_digest()`.",
    ),
    "renamed and then deleted": (
        [*edit("mail.py", MAIL, "send_digest", "mail_summary"), {"mail.py": CLAMP}],
        "Call `send_digest()`.",
    ),
    "two copies": (
        [{"mail.py": MAIL}, {"mail.py": MAIL.replace("digest(", "daily(") + MAIL.replace("digest(", "weekly(")}],
        "Call `send_digest()`.",
    ),
    "new name in the sentence": (
        edit("mail.py", MAIL, "send_digest", "mail_summary"),
        "Call `send_digest()` or `mail_summary()`.",
    ),
    "file of two names, one of which stays": (
        [{"app/utils.py": SLUG + CLAMP}, {"app/utils.py": CLAMP, "app/text.py": SLUG}],
        "`slugify()` and `clamp()` are in `app/utils.py`.",
    ),
    "unrelated flag": (
        [{"cli.py": DRY_RUN}, {"cli.py": 'parser.add_argument(\n    "--colour",\n    help="paint the output",\n)\n'}],
        "Pass `--dry-run` first.",
    ),
    "unrelated script": (
        edit("package.json", SCRIPTS["package.json"], '"build": "tsc"', '"lint": "eslint"'),
        "Run `npm run build`.",
    ),
    "task that another runner always had": (
        [{"Makefile": "test:\n\tpytest\nall:\n", **SCRIPTS}, {"Makefile": "all:\n"}],
        "Run `make test`.",
    ),
    "unrelated route": (
        [{"main.py": HEALTH}, {"main.py": '@app.get("/api/prices")\ndef prices():\n    return table.rows\n'}],
        "Liveness is `GET /api/health`.",
    ),
    "unrelated section": (
        edit(
            "docs/guide.md", GUIDE, "Local setup\n\nInstall the tools, then seed the database", "Licence\n\nIt is free"
        ),
        "See [this](docs/guide.md#local-setup).",
    ),
    "secret": (edit("conf.py", 'API_TOKEN = "first-word"\n', "first", "second"), '`API_TOKEN = "first-word"`'),
    "value given in two units": (
        edit("limits.py", "WAIT_MS = 5000\n", "5000", "7000"),
        "`WAIT_MS` is 5000 (5 seconds).",
    ),
    "choice of versions": (react("^17.0.0", "^18.0.0 || ^19.0.0"), "We are on React 17."),
    "script that its interpreter can no longer run": (
        [{"tools/ship.sh": "rsync dist web:\n"}, {"tools/ship.sh": None, "tools/ship.py": "upload()\n"}],
        "Run `bash tools/ship.sh`.",
    ),
    "literal of another shape": (
        edit("a.sh", "run lint && run format:check\nrun test && run format:check\n", "format:check", "prettier"),
        "It runs `format:check`.",
    ),
    "count of a list": ([CRATES, SYNC_CRATE], "The 3 crates in `crates/` are core, cli and web."),
    "manager's own option": (manager("pnpm-lock.yaml", "package-lock.json"), "Run `pnpm --filter web build`."),
    "manager's own command": (manager("pnpm-lock.yaml", "package-lock.json"), "Run `pnpm dedupe`."),
    "manager beside its rival": (manager("pnpm-lock.yaml", "package-lock.json"), "We use pnpm rather than npm."),
}


def repair(repo, commits, note):
    """The note with every edit that its findings offer, and why a person should look at each."""
    first, *later = commits
    repo.commit(first | {"AGENTS.md": note})
    for files in later:
        repo.commit(files)
    stores, edits = stilltrue.open("AGENTS.md")._selection.opened(), {}
    with View() as view:
        [memory] = Pass(stores, view, edits=False).by_code(stores[0])
        assert memory.findings
        for finding in memory.findings:
            if made := finding.reference.edit(finding.outcome, ""):
                edits[made] = finding.reference.caution(finding.outcome, memory.snapshot.tree)
    untouched = len(note)
    for start, end, new in sorted(edits, reverse=True):
        if end <= untouched:
            note, untouched = note[:start] + new + note[end:], start
    return note, list(edits.values())


def both(note):
    """A note before and after, where `{old|new}` marks what changes."""
    return [re.sub(r"\{([^{}|]*)\|([^{}]*)\}", side, note) for side in (r"\1", r"\2")]


@pytest.mark.parametrize("case", REPAIRED)
def test_the_new_words_are_spelled_as_the_old_ones_were(repo, case):
    commits, note = REPAIRED[case]
    old, new = both(note)
    assert repair(repo, commits, old)[0] == new


@pytest.mark.parametrize("case", LEFT)
def test_a_line_is_left_when_the_evidence_does_not_settle_it(repo, case):
    commits, note = LEFT[case]
    assert repair(repo, commits, note) == (note, [])


@pytest.mark.parametrize(
    ("case", "waits"),
    [
        ("function renamed as its file moves", False),
        ("function rewritten, by its callers", True),
        ("task in another runner", True),
        ("thousands", True),
        ("major version", True),
        ("manager's script", True),
    ],
)
def test_a_changed_value_or_an_unproved_rename_waits_for_a_person(repo, case, waits):
    commits, note = REPAIRED[case]
    [caution] = repair(repo, commits, both(note)[0])[1]
    assert bool(caution) == waits


@pytest.mark.parametrize(
    ("moves", "is_doubted"),
    [
        ({"app/jobs/a": "app/tasks/a", "app/jobs/b": "app/tasks/b"}, False),
        ({"app/jobs/a": "app/all/a", "app/mail/b": "app/all/b"}, True),
        (
            {
                "app/jobs/a": "app/writes/a",
                "app/jobs/b": "app/writes/b",
                "app/jobs/c": "app/writes/c",
                "app/jobs/d": "app/reads/d",
            },
            True,
        ),
    ],
)
def test_a_folder_that_was_merged_or_split_is_in_doubt(repo, moves, is_doubted):
    before = {f"{old}.py": source(old[-1]) for old in moves}
    after = dict.fromkeys(before) | {f"{new}.py": source(new[-1]) for new in moves.values()}
    [caution] = repair(repo, [before, after], "Background work is in `app/jobs/`.")[1]
    assert bool(caution) == is_doubted


HALVES = {"app/setup.py": TOTAL + MAIL + SLUG, "app/actions.py": HEALTH + SYNC}
CORE = {f"src/core/{name}.py": source(name) for name in ("chat", "embed", "rank")}
DOUBTED = {
    "folder that modules have shared out": (
        [*move("src/jobs/a.py", "game/src/jobs/a.py"), {"core/src/jobs/b.py": source("b")}],
        "Put jobs in `src/jobs/`.",
    ),
    "file that only imports what it used to define": (
        [
            {"lab/train.py": source("train") + TOTAL},
            {"lab/train.py": None, "core/train.py": source("train") + TOTAL},
            {"core/train.py": "from sums import total\n" + source("train"), "core/sums.py": TOTAL},
        ],
        "`lab/train.py` defines `total`.",
    ),
    "folder that was divided in two": (
        [
            {f"db/meta/{name}.json": source(name) for name in "abcd"},
            dict.fromkeys(f"db/meta/{name}.json" for name in "abcd")
            | {f"db/{'run' if name < 'e' else 'admin'}/meta/{name}.json": source(name) for name in "abcde"},
        ],
        "Never edit `db/meta/`.",
    ),
    "file that was split in two of its name": (
        [
            {"app/shop.py": "".join(HALVES.values())},
            {"app/shop.py": None, "app/shop_setup.py": TOTAL + MAIL + SLUG, "app/shop_actions.py": HEALTH + SYNC},
        ],
        "Helpers are in `app/shop.py`.",
    ),
    "file that lost the name since it moved": (
        [
            {"app/a.py": TOTAL + MAIL},
            {"app/a.py": None, "app/b.py": TOTAL + MAIL},
            {"app/b.py": TOTAL, "app/c.py": MAIL},
        ],
        "See `app/a.py`, and its `send_digest`.",
    ),
    "bare name of several files": (
        [
            {"api/SETUP.md": GUIDE, "web/SETUP.md": source("web")},
            {"api/SETUP.md": None, "web/SETUP.md": None, "docs/api.md": GUIDE, "docs/web.md": source("web")},
        ],
        "Read each part's `SETUP.md`.",
    ),
    "file that was split": (
        [{"app/helpers.py": "".join(HALVES.values())}, {"app/helpers.py": None, **HALVES}],
        "Helpers are in `app/helpers.py`.",
    ),
    "folder that went among fixtures": (
        move("configs/flows/a.py", "tests/fixtures/flows/a.py"),
        "Flows are in `configs/flows/`.",
    ),
    "entry whose new name is drawn already": (
        move("api/places.py", "api/things.py", **{"api/users.py": source("users")}),
        "```\napi/\n├── places.py\n├── things.py\n└── users.py\n```",
    ),
    "file that became another type": (
        move("app/shop.csproj", "app/shop.props"),
        "Build `app/shop.csproj`.",
    ),
    "file beside a new folder of its name": (
        [{"app/shop.py": source("shop")}, {"app/shop.py": None, **PARTS}],
        "Billing is in `app/shop.py`.",
    ),
    "bare name under a folder that is gone": (
        [CORE, {**dict.fromkeys(CORE), "src/talk/index.py": source("chat")}],
        "- `core/` has the basics, in `chat.py`",
    ),
}


@pytest.mark.parametrize("case", DOUBTED)
def test_a_move_that_the_diff_does_not_settle_is_not_made(repo, case):
    (first, *later), note = DOUBTED[case]
    repo.commit(first | {"AGENTS.md": note})
    for files in later:
        repo.commit(files)
    assert_nothing_is_repaired("AGENTS.md")


@pytest.mark.parametrize(("new", "is_repaired"), [("src/app.py", False), ("src/logs/writer.py", True)])
def test_an_old_move_to_a_wholly_new_name_is_not_made(repo, new, is_repaired):
    first, second = move("src/logging.py", new)
    repo.commit(first | {"AGENTS.md": "Start at `src/logging.py`."})
    repo.commit(second)
    for _ in range(20):
        repo.git("commit", "-q", "--allow-empty", "-m", "Other work")
    assert bool(planned("AGENTS.md").made) == is_repaired


@pytest.mark.parametrize("later", [0, 21])
def test_an_old_move_of_a_globs_folder_waits_for_a_person(repo, later):
    first, second = move("jobs/mail.py", "tasks/mail.py")
    others = [{f"notes{number}.txt": "Other work."} for number in range(later)]
    repo.commit(first | {"AGENTS.md": "Keep `jobs/*.py` short."})
    for files in (second, *others):
        repo.commit(files)
    [made] = planned("AGENTS.md").made
    assert bool(made.caution) == bool(later)


@pytest.mark.parametrize(("later", "waits"), [(21, False), (31, True)])
def test_a_much_older_move_of_a_file_waits_too(repo, monkeypatch, later, waits):
    monkeypatch.setattr("stilltrue.verify.kinds._files._LONG_AGO", 30)
    first, second = move("jobs/mail.py", "tasks/mail.py")
    repo.commit(first | {"AGENTS.md": "Keep `jobs/mail.py` short."})
    for files in (second, *({f"notes{number}.txt": "Other work."} for number in range(later))):
        repo.commit(files)
    [made] = planned("AGENTS.md").made
    assert ("long ago" in made.caution) == waits


def test_a_folder_is_not_renamed_to_one_that_was_in_use_before(repo):
    note = "Never code without a task in `board/doing/`."
    repo.commit({"AGENTS.md": note, "board/review/1.md": source("one"), "board/doing/2.md": source("two")})
    repo.commit({"board/review/1.md": None})
    repo.commit({"board/doing/2.md": None, "board/review/2.md": source("two")})
    (repo.root / "board/doing").rmdir()
    assert planned("AGENTS.md").made == []


def test_a_name_is_not_followed_out_of_the_package_that_qualifies_it(repo):
    suite = "class {}:\n" + BODY + MAIL.replace("\n", "\n    ")
    repo.commit({"kit/spec/base.py": suite.format("SpecCase"), "AGENTS.md": "Extend `kit.spec.SpecCase`."})
    repo.commit({"kit/spec/base.py": None, "kit/unit/base.py": suite.format("UnitCase")})
    assert [finding.outcome.now for finding in planned("AGENTS.md").found.findings] == [None]


def test_a_short_name_in_a_package_is_not_followed_in_another(repo):
    first, second = move("web/shop/src/Cart.jsx", "web/shop/src/Cart.tsx")
    repo.commit(first | {"web/blog/src/main.jsx": source("main"), "web/blog/AGENTS.md": "Start at `Cart.jsx`."})
    repo.commit(second)
    assert_nothing_is_repaired("web/blog/AGENTS.md")


@pytest.mark.parametrize(("added", "is_pruned"), [('"tidy": "oxlint --fix ."', False), ('"docs": "typedoc"', True)])
def test_a_task_is_not_pruned_when_a_lookalike_came_as_it_went(repo, added, is_pruned):
    old = '"lint:all": "eslint --fix src && prettier -w src"'
    first, second = edit("package.json", f'{{"scripts": {{\n"build": "tsc",\n{old}\n}}}}', old, added)
    repo.commit(first | {"AGENTS.md": "- `npm run build` compiles\n- `npm run lint:all` cleans up\n"})
    repo.commit(second)
    assert bool(planned("AGENTS.md").made) == is_pruned


@pytest.mark.parametrize(("added", "is_pruned"), [("ky\n", False), ("", True)])
def test_a_library_is_not_pruned_when_another_came_as_it_went(repo, added, is_pruned):
    repo.commit({"requirements.txt": "flask\nrequests\n", "AGENTS.md": "- **flask** serves\n- **requests** fetches\n"})
    repo.commit({"requirements.txt": f"flask\n{added}"})
    assert bool(planned("AGENTS.md").made) == is_pruned


@pytest.mark.parametrize(
    ("renamed", "deleted", "now"), [(3, 0, "QuayShop"), (2, 0, None), (3, 9, None)], ids=["many", "few", "outnumbered"]
)
def test_a_word_in_messages_is_followed_when_many_lines_agree_even_in_a_file_that_moved(repo, renamed, deleted, now):
    def page(name):
        return source("page") + "".join(f'show({number}, "Welcome to {name} today")\n' for number in range(renamed))

    gone = "".join(f'say("{number}: DockShop is up")\n' for number in range(deleted))
    repo.commit({"dock/page.py": page("DockShop") + gone, "AGENTS.md": "We call it DockShop."})
    repo.commit({"dock/page.py": None, "quay/page.py": page("QuayShop")})
    (memory,) = stilltrue.open("AGENTS.md").verify().memories
    assert [finding.now for finding in memory.findings] == ([now] if now else [])


@pytest.mark.parametrize("added", ["user-invited", "user-deleted-twice"])
def test_no_word_is_picked_among_new_lines_that_are_equally_alike(repo, added):
    repo.commit({"a.js": 'events = [\n"user-deleted",\n]\n', "AGENTS.md": "We emit `user-deleted`."})
    repo.commit({"a.js": f'events = [\n"account-removed",\n"{added}",\n]\n'})
    assert [finding.outcome.now for finding in planned("AGENTS.md").found.findings] == [None]


def test_a_release_is_not_copied_when_its_files_disagree(repo):
    def versions(package, pod):
        return {"package.json": f'{{\n"version": "{package}"\n}}', "shop.podspec": f's.version = "{pod}"\n'}

    repo.commit(versions("3.1.2", "3.1.2") | {"AGENTS.md": "Version: 3.1.2"})
    repo.commit(versions("3.2.1", "3.2.0"))
    assert [finding.outcome.now for finding in planned("AGENTS.md").found.findings] == [None]


def test_a_placeholder_is_no_release(repo):
    first, second = edit("package.json", '{\n"version": "0.0.0"\n}', "0.0.0", "0.3.0")
    repo.commit(first | {"AGENTS.md": "Publish `0.0.0` to reserve a name."})
    repo.commit(second)
    assert not stilltrue.open("AGENTS.md").verify().fixable


def planned(store):
    stores = stilltrue.open(store)._selection.opened()
    with View() as view:
        [one] = plan(Pass(stores, view, edits=False).by_code(stores[0]), may_prune=True)
    return one


def assert_nothing_is_repaired(store):
    one = planned(store)
    assert any(finding.outcome.now for finding in one.found.findings)
    assert not one.made
