"""A note is committed with the code, and the code then changes. Each kind finds what went stale, and nothing else.

In a file's text, «old→new» is the edit. A pair gives the whole file before and after, with None for no file.
"""

import re

import pytest

import stilltrue

GONE, NEW = ("x = 1\n", None), (None, "y = 2\n")
PIER = {"pyproject.toml": '[project]\nname = "pier"\n[project.scripts]\npier = "pier.cli:app"\n'}
PIER_JS = {"package.json": '{"name": "pier", "bin": "src/cli.js"}'}
PIER_RS = {"Cargo.toml": '[package]\nname = "pier"\n'}
PIER_GO = {"go.mod": "module example.org/pier\n"}
TO_PNPM = {"package.json": '{"scripts": {"build": "tsc"}}', "yarn.lock": GONE, "pnpm-lock.yaml": NEW}
WORKSPACES = {
    "package.json": '{"workspaces": ["packages/*"]}',
    "packages/api/package.json": '{"name": "@shop/api", "scripts": {"«lint→check»": "eslint ."}}',
    "packages/web/package.json": '{"name": "@shop/web", "scripts": {"lint": "eslint ."}}',
}
CRATES = {f"crates/{name}/Cargo.toml": "[package]\n" for name in ("core", "cli", "web")} | {"crates/db/Cargo.toml": NEW}
JOBS = {f"app/jobs/{name}.rb": "run\n" for name in ("mail", "backup", "sweep")} | {"app/jobs/digest.rb": NEW}
GUIDE = {"docs/guide.md": "# Guide\n\n## «Local setup→Getting started»\n\nInstall.\n\n## Releasing\n\nTag it.\n"}
QUAY = {"Cargo.toml": '[package]\nname = "quay"\nversion = "«1.4.0→1.5.0»"\n'}
SLUGS = {"app/utils.py": "«def slugify(text):\n    pass\n→»def clamp(x):\n    pass\n"}
SLUGS |= {"app/text.py": (None, "def slugify(text):\n    pass\n")}
CARTS = {
    "shop/models.py": "class Cart:\n    def «add_item→put»(self):\n        pass\n",
    "shop/lists.py": "class Wishlist:\n    def add_item(self):\n        pass\n",
}
STEPS = "Read the report, and find the owner of the code.\nLabel it by area.\n"
POM = "<project><jdk.version>«21→25»</jdk.version><lz4-java.version>1.8</lz4-java.version></project>"
LEVELS = {
    "log.go": 'const (\n\tDebug Level = "debug"\n\tInfo  Level = "info"\n\tWarn  Level = "warn"\n'
    '«→\tFatal Level = "fatal"\n»)\n\nconst (\n\tWidth Level = "width"\n)\n'
}
STATES = {"state.rs": "enum State {\n    Idle,\n    Busy,\n    Done,\n«→    Lost,\n»}\nenum Side {\n    Left,\n}\n"}
FIELDS = "".join(f"  {name}: {{\n    label: '{name}',\n  }},\n" for name in "text date time file name mail".split())
REGISTRY = {"fields.js": f"export const fields = {{\n{FIELDS}«→  url: {{}},\n»}}\n"}
GROWN = {"app.py": ("row()\n" * 100, "row()\n" * 150)}
SHOP_UI = {"ui/package.json": '{"name": "«@shop/ui→@mall/ui»"}'}
SERVERS = {
    "package.json": '{"workspaces": ["apps/*"]}',
    "apps/feed/package.json": '{"dependencies": {"«express→hono»": "4.0.0"}}',
    "apps/shop/package.json": '{"dependencies": {"express": "4.0.0"}}',
    "apps/shop/main.js": 'import express from "express"\n',
}
BOOT = """<project><properties>{}</properties>
<dependency><artifactId>spring-boot-dependencies</artifactId><version>${{boot.version}}</version></dependency></project>"""
PAGE = "class SalesPage extends HTMLElement {\n}\n"

# A row is the note, the files, and the new value where the finding must have one.
HOOKS = "repos:\n  - repo: {}\n    hooks:\n      - id: «commitizen→codespell»\n"
LARAVEL = {"composer.json": '{"require": {"laravel/framework": "^«11→12».0"}}'}
TRAYS = {f"board/{name}/1.md": name for name in ("backlog", "ready", "done")} | {"board/review/2.md": GONE}
VERBS = {f"cli/{name}.py": name for name in ("login", "push", "status")} | {"cli/pull.py": GONE}

STALE = {
    "count": [
        ("`fields.js` describes all 6 field types.", REGISTRY, "7"),
        ("The workspace has 3 crates in `crates/`.", CRATES, "4"),
        ("Three background jobs live in `app/jobs/`.", JOBS, "4"),
        ("```\n.\n├── AGENTS.md\n└── crates/   # 3 libraries\n```", CRATES, "4"),
        ("`crates/` 下有 3 个 crate。", CRATES, "4"),
        ("In `app/jobs/` liegen 3 Dateien.", JOBS, "4"),
        ("The workspace is made of three crates.", CRATES, "4"),
        ("Hay tres módulos en `app/jobs/`.", JOBS, "4"),
        ("`crates/`には3つある。", CRATES, "4"),
        ("`a_test.go` has 3 tests.", {"a_test.go": "func TestA()\nfunc TestB()\nfunc TestC()\n«→func TestD()»"}, "4"),
        ("There are two apps in `apps/`.", {"apps/a/x.js": "a", "apps/b/x.js": "a", "apps/c/x.js": NEW}),
        (
            "The 3 migrations are in `db/migrate`.",
            {f"db/migrate/{n}.rb": "a" for n in "abc"} | {"db/migrate/c.rb": GONE},
        ),
    ],
    "default": [
        ("- `--port`: where to listen (default: 7000)", {"a.ts": "const port = args.port ?? «7000→7100»;"}, "7100"),
        (
            "| Flag | Default |\n|---|---|\n| `--workers` | 4 |",
            {"cli.py": '@click.option(\n    "--workers",\n    "-w",\n    type=int,\n    default=«4→8»,\n)\n'},
            "8",
        ),
        (
            "`--format` picks the output, `table` by default.",
            {"cli.py": 'p.add_argument(\n    "--format",\n    default="«table→json»",\n)\n'},
            "json",
        ),
        ("`--as` (default: `csv`)", {"a.py": 'add("--as", choices=["csv", "tsv"], default="«csv→tsv»")'}, "tsv"),
        (
            "`--jobs` (default: 2)",
            {"a.py": 'add(\n  "--depth",\n  default=«2→3»,\n)\nadd(\n  "--jobs",\n  default=«2→6»,\n)'},
            "6",
        ),
        ("`--jobs` vaut 4 par défaut.", {"main.go": 'flags.IntVar(&jobs, "jobs", «4→16», "how many")'}, "16"),
        (
            "`--max-depth` の既定値は 5 です。",
            {"main.rs": "struct Args {\n    #[arg(long, default_value_t = «5→9»)]\n    max_depth: u8,\n}\n"},
            "9",
        ),
        (
            "`--out` is the folder to write to (default `dist`).",
            {"cli.js": "program\n  .option(\n    '--out <dir>',\n    'where to write',\n    '«dist→build»'\n  )\n"},
            "build",
        ),
        (
            "| `LOG_LEVEL` | How much is logged | `info` |",
            {"app.py": 'level = os.getenv("LOG_LEVEL", "«info→warning»")'},
            "warning",
        ),
        ("`signingKey` defaults to `unset`.", {"app.js": 'const signingKey = "«unset→plumtree9»";'}, None),
        ("`ADMIN_PIN` defaults to `unset`.", {"app.py": 'ADMIN_PIN = "«unset→483920»"'}, None),
        ("| `--timeout` | `30` | seconds to wait |", {"a.go": 'fs.Duration("timeout", «30→60»*time.Second, "wait")'}),
        ("`--verbose` is `false` by default.", {"a.go": 'flag.Bool("verbose", «false→true», "talk")'}),
        (
            "`--port` defaults to 8080.",
            {"a.go": 'const defaultPort = «8080→9090»\nfunc f() { flag.Int("port", defaultPort, "x") }'},
        ),
        (
            "`--retries` defaults to 3.",
            {"a.py": 'DEFAULT_RETRIES = «3→5»\np.add_argument("--retries", default=DEFAULT_RETRIES)'},
        ),
        ("`--limit` (default: 10)", {"a.ts": 'yargs.option("limit", {\n  type: "number",\n  default: «10→25»,\n})'}),
    ],
    "dependency": [
        ("Format with `black src`.", {"requirements/dev.in": "«black→ruff»\npytest\n"}),
        ("Format with `black src`.", {"pyproject.toml": '[tool.poetry.group.dev.dependencies]\n«black→ruff» = "*"\n'}),
        (
            "Messages are linted with commitizen.",
            {".pre-commit-config.yaml": HOOKS.format("https://example.org/hooks")},
        ),
        ("Tests use `@alinea/suite`.", {"deno.json": '{"imports": {«"@alinea/suite": "jsr:@alinea/suite"→»}}'}),
        ("`apps/feed` is the indexer (Express, no DI).", SERVERS),
        ("`apps/feed` serves with\xa0Express.", SERVERS),
        ("## apps/feed\n\nIt serves with Express.", SERVERS),
        ("State lives in Riverpod.", {"pubspec.yaml": "dependencies:\n  «flutter_riverpod→provider»: ^2.0.0\n"}),
        ("Tests run under Jest.", {"package.json": '{"devDependencies": {"«jest→vitest»": "1"}}'}),
        ("One file: `npx jest a`.", {"package.json": '{"devDependencies": {"«jest→vitest»": "1"}}'}),
        ("- **Celery** runs the jobs", {"pyproject.toml": '[project]\ndependencies = [«"celery>=5", →»"httpx"]'}),
        ("Los trabajos usan Sidekiq.", {"Gemfile": 'gem "rails"\ngem "«sidekiq→solid_queue»"\n'}),
        ("错误处理使用 `anyhow`。", {"Cargo.toml": '[dependencies]\n«anyhow→eyre» = "1"\n'}),
        ("Routing is done by Gin.", {"go.mod": "module a\n\nrequire github.com/«gin-gonic/gin→go-chi/chi» v1.9.0\n"}),
        ("- Zustand for state", {"package.json": '{"dependencies": {"«zustand→jotai»": "1"}}'}),
        ("We validate input with zod.", {"package.json": '{"dependencies": {"«zod→valibot»": "1"}}'}),
        ("Styling: Tailwind CSS", {"package.json": '{"devDependencies": {"«tailwindcss→sass»": "^3"}}'}),
        ("テストは Jest で実行する。", {"package.json": '{"devDependencies": {"«jest→vitest»": "^3"}}'}),
        ("Celery runs background jobs.", {"requirements.txt": "«celery→rq»==5\n"}),
        ("We format with Biome.", {"package.json": '{"devDependencies": {"«@biomejs/biome→oxfmt»": "1"}}'}),
        ("```\napi -> pay-card, pay-bank\n```", {"Cargo.toml": '[dependencies]\npay-card = "1"\n«pay-bank = "1"→»'}),
    ],
    "length": [
        ("`app.py` (~100 lines) has the routes.", GROWN, "150"),
        ("| File | Lines | Routes |\n|-|-|-|\n| `app.py` | 102 | 40 |", GROWN, "150"),
        ("```\n.\n├── AGENTS.md\n└── app.py   # 100 lines\n```", GROWN, "150"),
    ],
    "glob": [
        ("Reports go in `out/{daily,weekly}/`.", {"out/daily/a.py": "a", "out/weekly/b.py": GONE}),
        ("Document each `*RestApi.java`.", {"src/UserRestApi.java": GONE, "src/CartRestApi.java": GONE}),
        (
            "Queries are in `data/sql/*.sql`.",
            {"data/sql/a.sql": (STEPS, None), "shop/data/sql/a.sql": (None, STEPS)},
            "shop/data/sql/*.sql",
        ),
    ],
    "heading": [
        ("Begin at [setup](docs/guide.md#local-setup).", GUIDE),
        ("Begin at [setup][1].\n\n[1]: ./docs/guide.md#local-setup", GUIDE),
        ("[手順](README.md#環境構築)を読む。", {"README.md": "## «環境構築→はじめに»\n"}),
        ("Siehe [Prüfung](README.md#pr%C3%BCfung).", {"README.md": "«Prüfung→Tests»\n-------\n"}),
        ("Begin at `docs/guide.md#local-setup`.", GUIDE),
    ],
    "literal": [
        ("Settings are in `~/.pier.yaml`.", {"a.go": 'path := join(home, "«.pier.yaml→.quay.yaml»")\n'}),
        (f"```js\n{PAGE}```", {"sales.js": (PAGE, None), "main.js": "start()\n"}),
        ("The `scan-keys` hook runs first.", {"hooks.yaml": "hooks:\n  - id: lint\n«  - id: scan-keys\n→»"}),
        ("Log in as root@dock.test.", {"seeds.rb": 'User.create!(email: "«root→boss»@dock.test")'}, "boss@dock.test"),
        ("Mail comes from bot@dock.test.", {"a.rb": 'send(from: "«bot@dock.test→desk@quay.org»")'}, "desk@quay.org"),
        ("Jobs gehen an `mail-high`.", {"Q.java": 'queue.send("«mail-high→mail-fast»", job);'}, "mail-fast"),
        ("镜像是 `acme/runner:v2`。", {"compose.yml": "web:\n  image: acme/runner:«v2→v3»\n"}, "acme/runner:v3"),
        (
            "Format with `cargo +nightly-2025-01-01 fmt`.",
            {"ci.yml": "«run: rustup add nightly-2025-01-01→»", "pin.toml": 'channel = "nightly-2025-«01→06»-01"'},
            "nightly-2025-06-01",
        ),
        ("Send the `X-Shop-Id` header.", {"a.go": 'id := r.Header.Get("X-«Shop→Tenant»-Id")'}, "X-Tenant-Id"),
        ('```json\n{"paid_at": 1}\n```', {"a.py": 'send({"«paid_at→paid_on»": now, "id": order})'}, "paid_on"),
        ("Try https://old.dock.dev/up.", {"a.js": 'const site = "https://«old→app».dock.dev/";'}, "app.dock.dev"),
        ("```sh\nDOCK_NO_CACHE=true\n```", {"a.go": '«skip := os.Getenv("DOCK_NO_CACHE")→»'}),
        (
            "```ts\nyield* org_fixture;\n```",
            {
                "tests/a.ts": "export const «org_fixture→team_fixture» = make();",
                "tests/b.ts": "use(«org→team»_fixture);",
            },
            "team_fixture",
        ),
        ("Label it `needs-triage`.", {"triage.js": '«label("needs-triage");→»'}),
        (
            "**dock-sync-cli** ships with it.",
            {"Cargo.toml": '[[bin]]\nname = "«dock-sync-cli→quay-sync-cli»"\n'},
            "quay-sync-cli",
        ),
        ("Mark it with `//dock:skip`.", {"a.go": 'skip := has(text, "«dock→quay»:skip")'}, "quay:skip"),
        ("It writes `~/.config/dock.desktop`.", {"a.js": 'join(home, "«dock→quay».desktop")'}, "quay.desktop"),
        ("Set the type to `manual`.", {f"{name}.go": '«case "manual":→»' for name in "ab"}),
        ("```c\n#define NET_DEBUG\n```", {f"{name}.c": "«#ifdef NET_DEBUG→»" for name in "ab"}),
        (
            "```\nsrc/\n├── a.js  # runs make-lock-file\n└── b.js\n```",
            {"src/a.js": '«on("make-lock-file")→»', "src/b.js": "b"},
        ),
        ("The `storefront` package is public.", {"apps/storefront/main.py": GONE, "apps/admin/main.py": "a"}),
    ],
    "path": [
        ("```sh\r\npytest -q \\\r\n  tests/test_tax.py\r\n```", {"tests/test_tax.py": GONE, "tests/test_a.py": "a"}),
        ("Routing is in [`src/router.py`](docs/routing.md).", {"src/router.py": GONE, "docs/routing.md": "a"}),
        ("```sh\n# Wrong:\npython a.py\n# Right:\npython run.py\n```", {"run.py": GONE, "a.py": "a"}),
        ("```sh\npytest -q \\\n  tests/test_tax.py\n```", {"tests/test_tax.py": GONE, "tests/test_a.py": "a"}),
        ("Never add tests to an entry point (`src/web.js`, `src/cms.js`).", {"src/web.js": "a", "src/cms.js": GONE}),
        ("```sh\ncargo fmt  # see tools/style.toml\n```", {"tools/style.toml": GONE, "tools/run.sh": "run"}),
        (
            "Start it with `go run main.go`.",
            {"main.go": (STEPS, None), "cmd/web/main.go": (None, STEPS), "cmd/job/main.go": "a"},
            "cmd/web/main.go",
        ),
        ("Run `./cover.sh`.", {"cover.sh": GONE, "checks/cover.sh": "a"}, None),
        ("## Changelog\n\nEach entry goes in `web/news.ts`.", {"web/news.ts": GONE, "a.py": "a"}),
        ("| Legacy | Live |\n|-|-|\n| none | `src/tax.py` |", {"src/tax.py": GONE, "a.py": "a"}),
        ("See `tools/pack.js`.", {"tools/pack.js": GONE, "npm/tools/pack.js": NEW}, "npm/tools/pack.js"),
        ("See [its plist](Dock.app/Info.plist).", {"Dock.app/Info.plist": GONE, "a.py": "a"}),
        (
            "Models are in `shop/`.",
            {"shop/a.py": (STEPS, None), "mall/a.py": (None, STEPS), "cpp/shop/a.c": "a"},
            "mall",
        ),
        ("Helpers are in *lib/testing.py* for now.", {"lib/testing.py": GONE, "lib/b.py": "a"}),
        (
            "Pages are in `docs/`.",
            {"docs/a.md": (STEPS, None), "site/a.md": (None, STEPS), "site/docs/b.md": NEW},
            "site",
        ),
        ("Edit *.github/build.yaml*.", {".github/build.yaml": GONE, ".github/a.yaml": "a"}),
    ],
    "skill": [
        ("Run `$ship-it` last.", {".agents/skills/ship-it/SKILL.md": ("Tag it.\n", None), "a.py": "a"}),
        ("Run `/triage` daily.", {"skills/triage/SKILL.md": (STEPS, None), "skills/ship/SKILL.md": "Ship."}),
        ("Ship with /release today.", {".claude/commands/release.md": GONE}),
        ("Finish with `/ship now`.", {".claude/commands/ship.md": GONE}),
        ("Ask the `db-expert` agent.", {".claude/agents/db-expert.md": GONE}),
        ("Migrations go to db-expert first.", {".claude/agents/db-expert.md": GONE}),
        (
            "Use `/triage`.",
            {".agents/skills/triage/SKILL.md": (STEPS, None), ".agents/skills/sort-bugs/SKILL.md": (None, STEPS)},
            "/sort-bugs",
        ),
    ],
    "version": [
        ("Laravel 11 powers the shop, in colour #336699.", LARAVEL, "^12.0"),
        ("Laravel 11 is the framework.", LARAVEL, "^12.0"),
        ("The shop is written in Laravel 11.", LARAVEL, "^12.0"),
        (
            "- **dayjs** (version 1.2.0) for dates",
            {"package.json": '{"dependencies": {"dayjs": "«1.2.0→2.0.1»"}}'},
            "2.0.1",
        ),
        (
            "Built on Spring Boot 3.x.",
            {"pom.xml": BOOT.format("<boot.version>«3.5.1→4.0.2»</boot.version>")},
            "4.0.2",
        ),
        ("It is written in Rust 2021.", {"Cargo.toml": '[package]\nedition = "«2021→2024»"\n'}, "2024"),
        ("It builds with Java 21.", {"build.gradle.kts": 'val javaVersion = "«21→25»"\n'}, "25"),
        ("Android app, minSdk 24.", {"app/build.gradle": "minSdkVersion «24→26»\n"}, "26"),
        ("Minimum Rust version: **1.85**", {"Cargo.toml": '[package]\nrust-version = "«1.85→1.89»"\n'}, "1.89"),
        ("Uses Vite 5.1.0.", {"package.json": '{"dependencies": {"vite": "«5.1.0→6.0.0»", "zod": "5.1.0"}}'}, "6.0.0"),
        ("It targets Java 21.", {"pom.xml": POM}, "25"),
        ("- pestphp/pest (PEST) - v3", {"composer.json": '{"require-dev": {"pestphp/pest": "^«3→4».0"}}'}, "^4.0"),
        ("Use Node 24.", {".nvmrc": "«24→22»\n", "package.json": '{"engines": {"node": ">=20"}}'}, "22"),
        ("It needs httpx 0.25+.", {"requirements.txt": "httpx>=0.«25→27»\n"}, ">=0.27"),
        ("It is written in React 18.2.0.", {"package.json": '{"dependencies": {"react": "«18.2→19.1».0"}}'}, "19.1.0"),
        ("Kotlin on JVM 17", {"build.gradle.kts": "kotlin { jvmToolchain(«17→21») }"}, "21"),
        ("Scala 3.3", {"build.sbt": 'ThisBuild / scalaVersion := "«3.3.6→3.7.4»"\n'}, "3.7.4"),
        ("Spring Boot 3.5", {"gradle.properties": "springBootVersion=«3.5.2→4.0.1»\n"}, "4.0.1"),
        ("OkHttp 4", {"build.gradle": "api 'com.squareup.okhttp3:okhttp:«4.12.0→5.1.0»'\n"}, "5.1.0"),
        ("It needs Flutter 3.24+.", {"pubspec.yaml": "environment:\n  flutter: '>=3.«24→32».0'\n"}, ">=3.32.0"),
        ("Written in Swift 5.9.", {"Package.swift": "// swift-tools-version: «5.9→6.0»\n"}, "6.0"),
    ],
    "members": [
        ("There are 3 chores: Mail, Backup, Sweep. They run nightly.", JOBS),
        ("- **Work**: 3 workers (mail, backup and sweep) run at night.", JOBS),
        ("All jobs: `mail`, `backup`, `sweep`.", JOBS),
        ("All crates:\n\n- `core` models\n- `cli` commands\n- `web` pages", CRATES),
        ("Alle Jobs:\n\n- `mail.rb`\n- `backup.rb`\n- `sweep.rb`", JOBS),
        ("The only crates are `core`, `cli` and `web`.", CRATES),
        ("Crates (3):\n\n| Crate | Job |\n|---|---|\n| core | a |\n| cli | b |\n| web | c |", CRATES),
        ("There are three levels:\n\n- `debug`\n- `info`\n- `warn`", LEVELS),
        ("All states: `Idle`, `Busy`, `Done`.", STATES),
        ("## All crates\n\n| Crate | Job |\n|---|---|\n| `core` | a |\n| `cli` | b |\n| `web` | c |", CRATES),
    ],
    "package": [
        ("Buttons come from `@shop/ui`.", SHOP_UI, "@mall/ui"),
        ("```ts\nimport { Button } from '@shop/ui/button'\n```", SHOP_UI, "@mall/ui"),
        ("The module is `git.example/shop/cart`.", {"go.mod": "module git.example/«shop→mall»/cart\n"}),
        ("Parse with `dock_core::read`.", {"Cargo.toml": '[package]\nname = "«dock→quay»-core"\n'}, "quay_core"),
        (
            "Import `@shop/web`.",
            {"package.json": '{"name": "«@shop/web→root»"}', "web/package.json": (None, '{"name": "@mall/web"}')},
            None,
        ),
        ("Types are in `@shop/types`.", {"types/package.json": ('{"name": "@shop/types"}', None), "a.js": "a"}, None),
    ],
    "release": [
        ("## Current commands (v1.4.0)", QUAY, "1.5.0"),
        ("The version is currently 2.0.0rc1.", {"pyproject.toml": '[project]\nversion = "2.0.0rc«1→2»"\n'}, "2.0.0rc2"),
        ("**Status:** stable (v1.4.0)", QUAY | {"release.sh": "previous_version=1.4.0\n"}, "1.5.0"),
        ("**Current version:** 1.4.0", QUAY | {".status": "version 1.4.0 went out"}, "1.5.0"),
        ("Lean 4.28.0, version 1.4.0.", QUAY, "1.5.0"),
        ("Rust 2024, toolchain 1.90.0.", {"ci.yml": "toolchain: «1.90.0→1.91.0»\n"}, "1.91.0"),
        ("**Version**: 1.4.0", QUAY, "1.5.0"),
        ("The current release is `0.9.3`.", {"pyproject.toml": '[project]\nversion = "«0.9.3→1.0.0»"'}, "1.0.0"),
        ("| Version | 3.2.0 |", {"lib/quay/version.rb": 'module Quay\n  VERSION = "«3.2.0→3.3.0»"\nend'}, "3.3.0"),
        ("Versión actual: 1.4.0", QUAY, "1.5.0"),
        ("当前版本：v2.0.1", {"package.json": '{"name": "a", "version": "«2.0.1→2.1.0»"}'}, "2.1.0"),
        ("This is quay v1.4.0.", QUAY, "1.5.0"),
    ],
    "route": [
        ("Sort with `PUT /_/api/order`.", {"server.go": 'mux.HandleFunc("PUT /_/api/«order→sort»", sortAll)'}),
        ("Probe `GET /api/health`.", {"main.py": '@app.get("/api/«health→live»")\ndef probe(): ...'}, "/api/live"),
        ("`POST /api/orders/:id/refund` refunds.", {"a.js": "router.post('/:id/«refund→credit»', refund);"}),
        ("登录接口是 `/login`。", {"app.py": '@app.route("/«login→session»")\ndef enter(): ...'}, "/session"),
        ("| GET | `/invoices` | lists |", {"config/routes.rb": "draw do\n  resources :«invoices→bills»\nend"}),
        ("`POST /api/upload` takes files.", {"app/api/upload/route.ts": GONE, "app/page.tsx": "a"}),
        ("`GET /api/feed` is public.", {"pages/api/feed.ts": GONE, "pages/index.tsx": "a"}),
        ("`GET /reports/` lists them.", {"urls.py": 'urlpatterns = [path("«reports→stats»/", views.index)]'}),
        (
            "`DELETE /api/users/:id` removes one.",
            {"a.js": "app.get('/api/users/:id', a);\n«app.delete('/api/users/:id', b);→»"},
        ),
        ("`POST /api/login` signs in.", {"a.js": "app.«post→put»('/api/login', a);"}),
        ("`GET /api/v1/users` lists.", {"a.js": "app.get('/api/«v1→v2»/users', a);"}),
        (
            "`GET /api/books` lists.",
            {"B.java": 'class B {\n  @GetMapping("/api/«books→titles»")\n  List<Book> books() {}\n}'},
        ),
        ("Health is at /healthz.", {"m.go": 'http.HandleFunc("/«healthz→livez»", h)'}),
        ("`GET /api/users/:id`", {"app/api/users/[id]/route.ts": GONE, "app/api/users/route.ts": "a"}),
        ("Try `curl localhost:80/v1/ping`.", {"m.go": 'mux.HandleFunc("GET /v1/«ping→up»", h)'}, "/v1/up"),
    ],
    "signature": [
        ("`show_note(key, page)` prints one.", {"a.py": "def show_note(key«, page=1→»):\n    pass\n"}),
        ("Appelez `sendMail(to, subject)`.", {"a.ts": "export function sendMail(to: string«, subject: string→») {}"}),
        ("Use `OpenStore(ctx, path)`.", {"a.go": "func OpenStore(ctx context.Context, «path→dsn» string) {\n}"}),
        (
            "```python\ncart.add_item(sku, quantity=2)\n```",
            {"a.py": "class Cart:\n  def add_item(\n    self,\n    sku,\n    «quantity→n»=1,\n  ): ..."},
        ),
        ("`Client#fetch(id, cache:)` loads.", {"a.rb": "class Client\n  def fetch(id«, cache:→»)\n  end\nend"}),
        ("`render(template)` draws.", {"a.py": "def render(template«→, context»):\n    pass"}),
    ],
    "subcommand": [
        ("`pier sync` uploads.", PIER | {"pier/cli.py": "«@app.command()\ndef sync(): ...\n→»save(sync=True)\n"}),
        ("`uv run pier re-index`", PIER | {"pier/cli.py": "@cli.command()\ndef «re_index→scan»():\n    pass\n"}),
        ("`pier db seed` füllt sie.", PIER | {"pier/cli.py": 'sub.add_parser("db")\ndb.add_parser("«seed→fill»")\n'}),
        ("```sh\npier serve\n```", PIER_GO | {"cmd/root.go": 'var c = &cobra.Command{\n\tUse: "«serve→up» [dir]",\n}'}),
        ("`pier prune` で掃除。", PIER_RS | {"src/main.rs": "#[derive(Subcommand)]\nenum C {\n Add,\n« Prune,\n→»}"}),
        ("Run `npx pier deploy`.", PIER_JS | {"src/cli.js": "program\n  .command('«deploy→ship» <env>')\n"}),
        ("Run `./dev.sh reset`.", {"dev.sh": 'case "$1" in\n  up) a ;;\n  «reset→wipe») b ;;\nesac\n'}),
        ("Run `bin/dev reset`.", {"bin/dev": '#!/bin/sh\ncase "$1" in\n  up) a ;;\n  «reset→wipe») b ;;\nesac\n'}),
        ("`pier serve`", PIER_GO | {"cmd/serve.go": 'var serveCmd = &cobra.Command{\n\tUse: "«serve→up»",\n}'}),
        ("`pier sync`", PIER | {"pier/cli.py": '@app.command(«→"push"»)\ndef sync(): ...\n'}),
        ("`cargo run -- prune`", {"src/main.rs": "#[derive(Subcommand)]\nenum C {\n    «Prune→Sweep»,\n}"}),
        ("Run `python -m pier sync`.", {"pier/__main__.py": 'sub.add_parser("«sync→push»")\n'}),
        ("Use `pier sync`.", PIER_JS | {"src/cli.js": "switch (cmd) {\n  case '«sync→push»':\n    go();\n}"}),
        (
            "Use `pier sync`.",
            {
                "pier.gemspec": "s.executables=['pier']",
                "exe/pier": "x",
                "lib/pier/cli.rb": 'class CLI < Thor\n  desc "«sync→push»", "x"\n  def «sync→push»\n  end\nend',
            },
        ),
        ("Use `pier sync`.", PIER | {"pier/tool.py": '@cli.command("«sync→push»")\ndef f(): ...'}),
    ],
    "symbol": [
        ("`slugify()` is in `utils.py`.", SLUGS | {"web/utils.py": "def pad(x):\n    pass\n"}, "app/text.py"),
        ("`slugify()` lives in `app/utils.py`.", SLUGS),
        ("```csharp\nclass Mine : ShopFixture {}\n```", {"test/ShopFixture.cs": ("class ShopFixture {}", None)}),
        (
            "```csharp\nvoid Save(ShopContext db) {}\n```",
            {f"app/Api{n}.cs": f"class Api{n} {{ «ShopContext→Store» db; }}" for n in range(20)}
            | {"data/ShopContext.cs": ("class ShopContext {}", None)},
        ),
        (
            "Build one with `ClientMaker`.",
            {"a.ts": "export class «ClientMaker→Maker» {\n}\n", "release-notes.json": '["ClientMaker is new"]'},
        ),
        (
            "Read `config.Service`.",
            {"config/a.go": "type «Service→Store» struct {}", "b/b.go": "type Service struct {}"},
        ),
        ("```python\nbank.use_fake()\n```", {"bank.py": "def «use_fake→stub»():\n    pass\n"}),
        ("```ts\nconst a = new ShopClient();\n```", {"a.ts": "export class «ShopClient→Api» {\n}\n"}),
        ("Call `Cart.add_item()`.", CARTS),
        ("Call `Cart.add_item()`.", {"shop/models.py": "\n".join(CARTS.values())}),
        (
            "Usa `Pool::shut_down`.",
            {"src/a.rs": "struct Pool;\nimpl Pool {\n  fn «shut_down→close»() {}\n}", "b.rs": "fn shut_down() {}"},
        ),
        (
            "```js\nimport { makeStore } from './store';\n```",
            {"store.js": "export function «makeStore→createStore»() {}"},
        ),
        ("```go\nstore.Open(path)\n```", {"store/a.go": "package store\nfunc «Open→Dial»(p string) {}"}),
        ("```python\nfrom shop.mail import notify\n```", {"shop/mail.py": "def «notify→alert»(user): ..."}),
    ],
    "task": [
        ("Run `cd packages/api && npm run lint`.", WORKSPACES),
        ("Run `pnpm --filter @shop/api lint`.", WORKSPACES),
        ("Run `pnpm --filter=api run lint`.", WORKSPACES),
        ("Run `npm run lint -w packages/api`.", WORKSPACES),
        ("Run `yarn workspace @shop/api lint`.", WORKSPACES),
        ("Run `pnpm -w style`.", {"package.json": '{"scripts": {"«style→tidy»": "oxfmt"}}'}),
        ("Run `make seed-db`.", {"Makefile": "include $(RULES)\nall:\n«seed-db:\n→»"}),
        ("Run `make -C api lint`.", {"api/Makefile": "«lint→check»:\n\ttrue\n", "Makefile": "lint:\n\ttrue\n"}),
        ("Run `make test`.", {"Makefile": ("test:\n\ttrue\n", None), "justfile": (None, "test:\n  true\n")}),
    ],
    "tool": [
        ("Run `yarn build version`.", TO_PNPM, "pnpm"),
        ("Build with `yarn build`.", TO_PNPM, "pnpm"),
        ("Wir nutzen Yarn.", TO_PNPM, "pnpm"),
        ("```sh\npoetry install\n```", {"poetry.lock": GONE, "uv.lock": NEW}, "uv"),
        ("Use npm for packages.", {"package-lock.json": GONE, "bun.lock": NEW}, "bun"),
        ("Run `pnpm install`.", {"package.json": '{"packageManager": "«pnpm@9.0.0→yarn@4.0.0»"}'}, "yarn"),
        ("Build with `mvn package`.", {"pom.xml": GONE, "build.gradle": NEW}),
        ("Package manager: npm", {"package-lock.json": GONE, "pnpm-lock.yaml": NEW}),
        ("Build with `yarn build`.", TO_PNPM | {".gitignore": (None, "yarn.lock\n")}, "pnpm"),
    ],
    "listed": [
        ("The commands are login,\xa0pull and push.", VERBS),
        ("The commands are login, pull, push and status.", VERBS),
        ("```\n.\n├── AGENTS.md\n└── cli/   # Login, Pull, Push\n```", VERBS),
    ],
    "flag": [
        ("Run `pytest --isolate-heavy`.", {"conftest.py": 'x = 1\n«parser.addoption("--isolate-heavy")→»\n'}),
        ("Bind with `--server.address`.", {"a.cc": 'add("--«server.address→listen»", where);\n'}),
        ("```sh\n./serve.py --quiet \\\n  --warm-cache\n```", {"serve.py": 'add("--quiet")\n«add("--warm-cache")→»\n'}),
    ],
    "word": [
        (
            "Models come from `pier-model`.",
            {f"{name}.go": 'import "«acme.org/pier-model→os»"\n' for name in "abc"} | {".gitignore": "pier-model/\n"},
        ),
    ],
}
STILL_TRUE = {
    "version": [
        ("In Laravel 11, middleware is set up in one file.", LARAVEL),
        ("Laravel 11 allows limiting eager loads.", LARAVEL),
        ("PR #990 met two quirks of Laravel 11 on the way.", LARAVEL),
        (
            "| Pages | Panels |\n|-|-|\n| Mail, Dayjs | 6 |",
            {"package.json": '{"dependencies": {"dayjs": "«6→7».0.0"}}'},
        ),
        ("minSdk 33", {"app/build.gradle": "«minSdk = 33→»\n", "logic/Base.kt": (None, "minSdk = 33\n")}),
    ],
    "path": [
        (
            "See [../old/GUIDE.md](docs/guide.md) and [old/GUIDE.md](docs/guide.md).",
            {"old/GUIDE.md": GONE, "docs/guide.md": "a"},
        ),
        ("Prices are in `core/tax/Rate.kt`.", {"core/src/main/kotlin/org/shop/tax/Rate.kt": "«a→b»"}),
        ("```sh\n# ❌ Never\npython run.py\n```", {"run.py": GONE, "a.py": "a"}),
        ("## Files touched\n\n- `src/tax.py`: the rates", {"src/tax.py": GONE, "src/a.py": "a"}),
        ("```sh\npython report.py \\\n  --out docs/report.md\n```", {"report.py": "a", "docs/report.md": GONE}),
        ("Like so:\n\n```markdown\n# Page\n\n```sh\nls\n```\n\nSee [more](./related.md).\n```", JOBS),
        ("See [the memory](../../C:/Users/me/notes.md).", JOBS),
        ("Fonts come from @fontsource/inter/index.css.", JOBS),
        ("Import from `src/index.js`.", {"src/index.js": GONE, "src/index.ts": NEW}),
        ("Each task is `docs/tasks/<slug>.md`.", {"docs/tasks/one.md": (STEPS, None), "docs/index.md": "Hello."}),
        (
            "`run/queue.json` lists the actions.",
            {"run/queue.json": GONE, "run/all.sh": 'echo > "$ROOT/run/queue.json"'},
        ),
    ],
    "skill": [
        ("It reads `$review`.", {".claude/commands/review.md": ("Read it.\n", None), "a.php": "echo 1;"}),
        ("Use `/ship`.", {".claude/commands/ship.md": GONE, ".claude/skills/ship/SKILL.md": NEW}),
        ("Each change gets a code-review pass.", {".claude/commands/code-review.md": GONE}),
        ("Use `/ship`.", {".claude/skills/ship/SKILL.md": GONE, "apm.yml": (None, "skills: [acme/ship]")}),
    ],
    "count": [
        ("All three crates share one version.", CRATES),
        ("There are three main crates in `crates/`.", CRATES),
        ("Keep a change to 3 crates or fewer.", CRATES),
        ("There are ſix crates in `crates/`.", CRATES),
        ("There are at least three jobs in `app/jobs/`.", JOBS),
        ("Each of `app/jobs/` gets 3 retries.", JOBS),
        ("A job in `app/jobs/` takes 3 arguments.", JOBS),
        ("There are 3 jobs in `app/jobs/`.", JOBS | {"app/jobs/sweep.rb": GONE}),
        ("Python 3 scripts live in `app/jobs/`.", JOBS),
    ],
    "length": [
        (
            "The card (100 lines) loads its filings and clauses through `api.ts`.",
            {"api.ts": ("a\n" * 100, "a\n" * 200)},
        ),
        ("Keep `app.py` under 100 lines.", GROWN),
        ("`app.py` (100 lines max) has the routes.", GROWN),
        ("`route()` in `app.py` is 100 lines.", GROWN),
        ("The first 100 lines of `app.py` are imports.", GROWN),
        ("`app.py` has a router (60 lines).", GROWN),
        ("`app.py` (~100 lines) has the routes.", {"app.py": ("row()\n" * 100, "row()\n" * 125)}),
        ("| File | Routes |\n|-|-|\n| `app.py` | 100 |", GROWN),
    ],
    "glob": [
        ("Views are `web/*.{js,jsx}`.", {"web/a.js": "a", "web/b.jsx": GONE}),
        ("Name tests `*.spec.ts`.", {"a.spec.ts": GONE, "a.ts": "a"}),
        ("Scratch files are named `scratch-*.py`.", {"scratch-a.py": GONE, "a.py": "a"}),
        ("Name tests `*_test.go`.", {"a_test.go": GONE, "a.go": "a"}),
    ],
    "default": [
        ("`--retries` (default: 3)", {"a.py": 'option("--retries", default=3)\noption("--depth", default=«3→4»)\n'}),
        ("`--jobs` (default: 4)", {"a.py": '«→JOBS = 4\n»option("--jobs", default=«4→JOBS»)\n'}),
        ("On a laptop, pass `--jobs 4`.", {"a.py": 'option("--jobs", default=«4→8»)\n'}),
        ("`--format` may be `table` or `json`.", {"a.py": 'option("--format", default="«table→json»")\nF = ["table"]'}),
        ("`--jobs` (default: 4)", {"a.py": 'option("--jobs", default=4)', "tests/test_a.py": 'run("--jobs", «4→2»)'}),
        (
            "`--port` (default: 8080)",
            {"a.js": "«const port = args.port ?? 8080;→const port = Number(args.port ?? 8080);»"},
        ),
        ("Set `--workers` to 4 on CI.", {"a.py": 'add("--workers", default=«4→8»)'}),
    ],
    "dependency": [
        (
            "Lint with Ruff.",
            {".pre-commit-config.yaml": "- repo: https://example.org/a\n  hooks:\n  - id: ruff«→-check»\n"},
        ),
        ("Messages are linted with commitizen.", {".pre-commit-config.yaml": HOOKS.format("local")}),
        ("`apps/shop` serves with Express.", SERVERS),
        ("We serve with Express.", SERVERS),
        ("`apps/feed` must not use Express.", SERVERS),
        ("JSON goes through Jackson.", {"build.gradle": "«jacksonVersion = '2.1'\n→»api 'x:jackson-core'\n"}),
        ("- **Tomcat** serves it.", {"pom.xml": BOOT.format("«<tomcat.version>9.0</tomcat.version>→»")}),
        ("- `express` (not allowed in new code)", {"package.json": SERVERS["apps/feed/package.json"]}),
        ("Log each request once.", {"package.json": '{"dependencies": {"«request→got»": "1"}}'}),
        ("- Request a review first", {"package.json": '{"dependencies": {"«request→got»": "1"}}'}),
        ("Keep it light (no Lodash, Moment, Ramda).", {"package.json": '{"dependencies": {"«ramda→got»": "1"}}'}),
        ("Use fetch (Axios is being phased out).", {"package.json": '{"dependencies": {"«axios→got»": "1"}}'}),
        ("Do not use Moment.", {"package.json": '{"dependencies": {"«moment→dayjs»": "1"}}'}),
        ("Lint with Ruff.", {"requirements.txt": "«ruff→mypy»\n", "Makefile": "lint:\n\tuvx ruff check\n"}),
        ("Input goes through Zod.", {"package.json": '{"«d→devD»ependencies": {"zod": "1"}}'}),
        ("We replaced Jest with Vitest.", {"package.json": '{"devDependencies": {"«jest→vitest»": "^3"}}'}),
    ],
    "heading": [
        ("See [releasing](docs/guide.md#releasing).", GUIDE),
        ("See [theirs](https://example.org/docs/guide.md#local-setup).", GUIDE),
        ("See [setup](README.md#setup).", {"README.md": '## «Setup→<a id="setup"></a>Start»\n'}),
        ("See [CI](README.md#ci--cd).", {"README.md": "«##→###» CI & `CD`\n"}),
    ],
    "literal": [
        ("The switch came with beta.8.", {"manifest.json": '{"version": "3.4.0-«beta.8→beta.9»"}'}),
        ("```sh\nmake build/aws\n```", {"Makefile": "«build/aws→build/%»:\n\tgo build\n"}),
        (f"```js\n{PAGE}```", {"sales.js": ("class SalesPage {\n}\n", None), "main.js": "start()\n"}),
        ("The mount is read-only.", {"a.py": 'mount(mode="«read-only→read-write»")'}),
        ("Jobs go to `mail-high`.", {"a.py": '«send("mail-high")→»', "b.py": (None, 'send("mail-high")')}),
        ("Say `hello`.", {"a.py": '«greet("hello")→»'}),
        ("It is strict TypeScript.", {"ci.yml": "fail: «TypeScript→Static» checks failed, so fix them"}),
        ("It runs on GitHub.", {f"{name}.jsx": "«<a>GitHub</a>→»" for name in "ab"}),
        ("```js\nshow(orderTotal);\n```", {"a.js": "function f() {\n«  const orderTotal = 1;\n→»}\n"}),
        ("For example:\n\n```js\ncall('order-service');\n```", {"a.js": "«seed('order-service');→»"}),
        ("Files are in utf-8.", {"tests/test_a.py": 'read(encoding="«utf-8→ascii»")'}),
    ],
    "members": [
        ("All logging goes through `log.go`:\n\n- `debug`\n- `info`\n- `warn`", LEVELS),
        ("Jobs include `mail`, `backup`, `sweep`.", JOBS),
        (
            "All settings: `DB_HOST`, `DB_PORT`, `DB_NAME`.",
            {"a.py": "DB_HOST = 1\nDB_PORT = 2\nDB_NAME = 3\n«→LOG = 4»"},
        ),
        (
            "All passwords: `hunter2`, `letmein`, `opensesame`.",
            {"a.py": 'a = [\n "hunter2",\n "letmein",\n "opensesame",\n«→ "other",\n»]'},
        ),
        ("States include `Idle`, `Busy`, `Done`.", STATES),
        ("All states: `Idle`, `Busy`, `Done`.", {"state.rs": STATES["state.rs"].replace("Done,", "Done,\n    Held,")}),
        ("Key crates:\n\n- `core`\n- `cli`\n- `web`", CRATES),
        ("All jobs: `mail`, `backup`, `sweep`.", JOBS | {"app/jobs/digest.rb": "run\n"}),
        ("Run the tests of `core`, `cli` and `web` before every release.", CRATES),
    ],
    "package": [
        ("Run `dock-cli` first.", {"package.json": '{"name": "«dock→quay»-cli", "bin": {"dock-cli": "a.js"}}'}),
        ("Buttons come from `@shop/ui`.", SHOP_UI | {"app.js": "import { Button } from '@shop/ui'\n"}),
        ("Start with `import acme_tools`.", {"lib/pyproject.toml": '[project]\nname = "acme-«tools→toolkit»"\n'}),
        ("Docs are at https://example.org/@shop/ui.", SHOP_UI),
    ],
    "release": [
        ("Current API schema v1.4.0 is frozen.", QUAY | {"schema.json": '{"version": "1.4.0"}'}),
        ("Scan limits (v1.4.0) are strict.", QUAY),
        (f"- **v0.3.0** — {'Faster scans. ' * 9}Requires quay 1.4.0.", QUAY),
        ("Status: blocked on libfoo 1.4.0", QUAY | {"deps.sh": "libfoo=1.4.0\n"}),
        ("We shipped 1.3.0 and 1.4.0.", QUAY),
        ("Files of 0.9.0 and 1.4.0 differ.", QUAY),
        ("Plugins work since version 1.4.0.", QUAY),
        ("Version 1.4.0 added plugins.", QUAY),
        ("Checked 2025-01-02 against version 1.4.0.", QUAY),
        ("Last updated: April 2025, version 1.4.0", QUAY),
        ("## Features (version 1.4.0)", QUAY),
        ("Recent versions: 1.4.0, 1.3.2.", QUAY),
        ("Clients need version 1.4.0 or later.", QUAY),
        ("Minimum version: 1.4.0", QUAY),
        ("Plugins arrived in quay v1.4.0.", QUAY),
    ],
    "route": [
        ("`GET /api/users/:id` is one.", {"a.py": '@app.get("/api/users/{«id→user_id»}")\ndef one(): ...'}),
        ("`GET /api/users` lists.", {"a.js": "«→app.use('/api', r);\n»«app→r».get('«/api→»/users', list);"}),
        ("`GET /api/feed` is public.", {"pages/api/feed.ts": GONE, "app/api/feed/route.ts": NEW}),
        ("`GET /invoices` lists.", {"config/routes.rb": "«get '/invoices'→resources :invoices»\n"}),
        ("GitHub has `GET /user/repos`.", {"a.js": "«await axios.get('/user/repos');→await github.repos();»"}),
        ("Type `/review` in the chat.", {"a.js": "«log('/review');→»"}),
        ("`/tmp` is wiped nightly.", {"a.py": '«path = get("/tmp")→»'}),
        ("Data is mounted at `/data`.", {"a.py": '«DATA_PATH = "/data"→DATA_PATH = env()»'}),
        ("`GET /api/users`", {"a.py": '«@app.get("/api/users")\ndef f(): ...→router.register("users", V)»'}),
    ],
    "signature": [
        ("`show_note(key)` prints one.", {"a.py": "def show_note(key«→, page=1»):\n    pass\n"}),
        ("`show_note(key, page=2)`", {"a.py": "def show_note(key, «page=1→**options»):\n    pass\n"}),
        ("```python\nshow_note(key)\n```", {"a.py": "def show_note(«key→name»):\n    pass\n"}),
    ],
    "subcommand": [
        ("`pier sync`", PIER | {"pier/cli.py": '«sub.add_parser("sync")→»', "pier/commands/sync.py": NEW}),
        ("`pier sync`", PIER | {"pier/cli.py": '@app.command(«→"sync"»)\ndef «sync→upload»(): ...\n'}),
        ("`pier sync`", PIER | {"pier/cli.py": 'sub.add_parser(«"sync"→"push", aliases=["sync"]»)\n'}),
        ("`rclone sync`", PIER | {"pier/cli.py": 'sub.add_parser("«sync→push»")\n'}),
        ("`./dev.sh reset`", {"dev.sh": 'case "$1" in\n  «→wipe|»reset) b ;;\nesac\n'}),
        (
            "`pier sync`",
            PIER
            | {
                "pier/cli.py": '«sub.add_parser("sync")→for n in NAMES: sub.add_parser(n)»',
                "pier/names.py": (None, 'NAMES = ["sync"]'),
            },
        ),
    ],
    "symbol": [
        (
            "`heic.py` has `_encode`.",
            {
                "heic.py": "class Heic«→(Pillow)»:\n    «def _encode(self):\n        →»pass\n",
                "base.py": (None, "class Pillow:\n    def _encode(self):\n        pass\n"),
            },
        ),
        ("Every URL goes through `slugify()`.", SLUGS),
        ("`clamp()` lives in `app/utils.py`.", SLUGS),
        ("Call `Gift.add_item()`.", CARTS | {"a.py": "class Gift(Wishlist):\n    «def add_item(self): ...→pass»\n"}),
        ("Call `Wishlist.add_item()`.", CARTS),
        (
            "Call `Cart.add_item()`.",
            {"a.py": "class «Cart→Base»:\n    def add_item(self):\n        pass\n«→class Cart(Base):\n    pass\n»"},
        ),
        ("```python\ndef use_fake(): ...\nuse_fake()\n```", {"bank.py": "def «use_fake→stub»():\n    pass\n"}),
        ("```python\nitems.append(1)\n```", {"log.py": "def «append→write»(line): ..."}),
    ],
    "task": [
        ("Run `cd packages/web && npm run lint`.", WORKSPACES),
        ("Run `pnpm --filter @shop/web lint`.", WORKSPACES),
        ("Run `pnpm --filter '@shop/*' lint`.", WORKSPACES),
        ("Run `npm run lint -w packages/web`.", WORKSPACES),
        ("Run `yarn workspace @shop/web lint`.", WORKSPACES),
    ],
    "tool": [
        ("Run `npm --json view react`.", {"package-lock.json": GONE, "pnpm-lock.yaml": NEW}),
        ("Compile with `mvn compile`.", {"examples/maven/pom.xml": GONE, "a.kt": "a"}),
        ("Never use `yarn install`.", TO_PNPM),
        ("Get it with `npm install -g pnpm`.", {"package-lock.json": GONE, "pnpm-lock.yaml": NEW}),
        ("It is published to npm.", {"package-lock.json": GONE, "pnpm-lock.yaml": NEW}),
        ("Run `npm install`.", {"package-lock.json": GONE}),
        ("Run `cd app && yarn install`.", TO_PNPM | {"app/yarn.lock": "a"}),
    ],
    "others": [
        ("| Legacy | Live |\n|-|-|\n| `src/tax.py` | none |", {"src/tax.py": GONE, "a.py": "a"}),
        ("See [`is_pure`](core::is_pure).", {"a.py": "«a→b»"}),
        (
            "We need TypeScript 5.x (or newer).",
            {"package.json": '{"devDependencies": {"typescript": "«5.1.0→6.0.3»"}}'},
        ),
        ("Users run `yarn add pier`.", TO_PNPM | PIER_JS),
        ("`a.py` has 6 colors.", {"a.py": "COLORS = [\n" + "«  1,\n  2,\n  3,\n→  1, 2, 3,\n»" * 2 + "]\n"}),
        ("`a.py` has 6 colors.", {"a.py": "COLORS = [\n«  1,\n  2,\n  3,\n→  *BASE,\n»  4,\n  5,\n  6,\n]\n"}),
        ("We write in Google Docs.", {"package.json": '{"dependencies": {«"passport-google-oauth": "1"→»}}'}),
        (
            "Each package has its `tests/`.",
            {"tests/a.py": (STEPS, None), "e2e/a.py": (None, STEPS), "a/tests/a.py": "a", "b/tests/b.py": "b"},
        ),
        (
            "Orders are kept in `src/data/app.db`.",
            {
                "src/data/a.py": (STEPS, None),
                "src/models/a.py": (None, STEPS),
                ".gitignore": "*.db",
                "a.py": 'use("src/data/app.db")',
            },
        ),
        ("`fields.js` is read by 6 services.", REGISTRY),
        (
            "Builds with Scala 2.13.18.",
            {"build.sbt": 'scalaVersion := "«2.13.18→3.3.7»"\n«→crossScalaVersions := Seq("2.13.18")»'},
        ),
        ("See [the share](\\\\\\\\nas\\docs\\plan.md).", {"a.py": "«a→b»"}),
        ("| was | is |\n|-|-|\n| `a/run.py` | `b/run.py` |", {"a/run.py": (STEPS, None), "b/run.py": (None, STEPS)}),
        (
            "Paste with `wtype` or `xdotool`.",
            {"a.js": 'const tool = wtype ? "«xdotool→ydotool»" : none;', "b.js": 'run("xdotool");'},
        ),
        ("In `zod` v4.1.0 it drops unknown keys.", {"package.json": '{"dependencies": {"zod": "^4.1.«0→1»"}}'}),
        (
            "It is a Spring Boot application.",
            {
                "build.gradle": "id 'org.springframework.boot' version '3.3.5'\n",
                "gradle.properties": "«springBootVersion=3.3.5→»\n",
            },
        ),
        (
            "An option in Vue v2 is the default in Vue v3.",
            {"package.json": '{"dependencies": {"vue": "«3→4»"}}'},
        ),
        (
            "Run `cd web && bun test`.",
            {
                "web/package.json": '{"scripts": {"«test→check»": "bun test"}}',
                "package.json": '{"scripts": {"test": "x"}}',
            },
        ),
        (
            "See [boxes](guide.md#boxshape-in-use).",
            {"guide.md": "## «Boxshape in use→`Box<Shape>` in use»\n"},
        ),
        ("Run `make providers/build/aws`.", {"ci.yml": "run: «make providers/build/aws→true»\n", "Makefile": "all:\n"}),
        ("`Registry` runs Phase 1 and Phase 2.", {"a.ts": "log(Registry, «2→3»)\nclass Registry {}\n"}),
        ("**ORM:** Bun (`github.com/uptrace/bun`).", {"bun.lock": GONE, "pnpm-lock.yaml": NEW}),
        ("It uses C# 3 partial properties in `crates/`.", CRATES),
        ("Run `bun install`.", {"package.json": '{"packageManager": "bun@1"}', "bun.lock": GONE, "yarn.lock": NEW}),
        ("Run `bun install`.", {".github/workflows/ci.yml": "run: bun install", "bun.lock": GONE, "yarn.lock": NEW}),
        ("| 3 | Read `crates/` first |\n|-|-|", CRATES),
        ("It makes 3 calls per crate in `crates/`.", CRATES),
        (
            "Keep PHPStan clean.",
            {"composer.json": '{"require-dev": {«"phpstan/phpstan": "^2"→»}}', "phpstan.neon": "level: 9\n"},
        ),
        (
            "The folder is `settings.historyFolder`.",
            {"settings.ts": "«export const historyFolder = 1;→»", "main.ts": "open(this.settings.historyFolder);"},
        ),
        (
            "Read [this](./.kit/plans/a.md).\n\n```\nplans/ — what is next\n```",
            {"plans/a.md": (STEPS, None), ".kit/plans/a.md": (None, STEPS)},
        ),
        ("```sh\ncargo test <test_name>\n```", {"a.rs": "fn «test_name→title»() {}"}),
        ("Pass it `<binary_path>`.", {"a.rs": "fn «binary_path→exe»() {}"}),
        ("Avoid vague folders like `app/lib/` or `app/misc/`.", {"app/lib/a.rb": GONE, "app/misc/b.rb": GONE}),
        (
            "All is in `.kit/`.\n\nPlans go in `plans/`.",
            {"plans/a.md": (STEPS, None), ".kit/plans/a.md": (None, STEPS)},
        ),
        ("- redis - 3 of them", {"requirements.txt": "redis==«3→4».0\n"}),
        ("It runs on Node 20+.", {".nvmrc": "«20→22»\n", "package.json": '{"engines": {"node": ">=20"}}'}),
        ("Removed (do not bring back): `src/a.py`, `src/tax.py`.", {"src/tax.py": GONE, "src/a.py": "a"}),
        ("The site is shop.example.com today.", {"web/shop.example.com/a.js": GONE, "web/shop/a.js": NEW}),
        ("# Tasks\n\n## Rates\n\n**Date:** 2024-12-01\n\n- `src/tax.py`: rates", {"src/tax.py": GONE, "src/a.py": "a"}),
        ("## Tests (pkg/core/test/)\n\nSee `test/unit/`.", {"test/unit/a.py": GONE, "pkg/core/test/unit/a.py": NEW}),
        ("Works with Vite 5.x/6.x.", {"package.json": '{"dependencies": {"vite": "«5→7».0.0"}}'}),
        ("List them with `gh pr list --json url`, or `specs list --json`.", {"cli.ts": '«cli.option("--json");→»'}),
        ("Run `./gradlew build --rerun-tasks`.", {"e2e.ts": '«run(["build", "--rerun-tasks"]);→»'}),
        ("Do not add helpers at the top or recreate `src/utils`.", {"src/utils/a.py": GONE, "src/b.py": "a"}),
        ("## Recently modified files\n\n- `src/tax.py`: rates", {"src/tax.py": GONE, "src/a.py": "a"}),
        (
            "# P3\n\n**Status**: ✅ **COMPLETE**\n\nSee `src/tax.py`.",
            {"src/tax.py": GONE, "src/a.py": "a"},
            "p3.md",
        ),
        (
            "Models use `lutaml-model`.",
            {
                "Gemfile": '«gem "lutaml-model"→gemspec»\n',
                "a.gemspec": 'spec.add_dependency "lutaml-model", "~> 1"\n',
            },
        ),
        (
            "Run `cd app && make build`.",
            {"app/Makefile": "«build:\n\tcc→include mk/rules.mk»\n", "app/mk/rules.mk": (None, "build:\n\tcc\n")},
        ),
        ("On the 1.x branch, tax is in `src/tax.py`.", {"src/tax.py": GONE, "src/a.py": "a"}),
        ("The app has `src/tax.py` too, in the acme/app repository.", {"src/tax.py": GONE, "src/a.py": "a"}),
        ("```\ncore/\n├── lib.rs\n└── run.rs\n```", {"core/src/lib.rs": "«a→b»", "core/src/run.rs": "a"}),
    ],
    "listed": [
        ("A task is in backlog, ready, review or done.", TRAYS),
        ("The commands are login, pull and push.", VERBS | {"cli/push.py": "push«→\ndef pull():\n    pass»\n"}),
        ("Always fetch, pull and push before you start.", VERBS),
        ("The commands are login, pull, push and status.", VERBS | {"cli/remote/pull.py": NEW}),
        ("The commands are login, push and status.", VERBS),
    ],
    "flag": [
        ("Run `pytest --cov-branch`.", {"ci.py": 'x = 1\n«run("pytest", "--cov-branch")→»\n'}),
        (
            "Pass `--batch_size`.",
            {"train.py": '«add_argument("--batch_size")→flags.DEFINE_integer("batch_size", 8)»\n'},
        ),
    ],
    "word": [
        ("This file guides Claude Code here.", {f"ci/{name}.yml": "name: «Claude Code→Review»\n" for name in "abcd"}),
        (
            "Queue it with `run_scoped_job`.",
            {"util.py": "def run_scoped_job(x):\n    pass\nrun_scoped_job(0)\n"}
            | {f"{name}.py": "«run_scoped_job→run_typed_job»(1)\n" for name in "abcdefghi"},
        ),
    ],
}


def rows(table):
    return [
        pytest.param(kind, row, id=f"{kind}-{at}") for kind, listed in table.items() for at, row in enumerate(listed)
    ]


def findings_after(repo, note, files, home="AGENTS.md"):
    def side(text, at):
        return text[at] if isinstance(text, tuple) else re.sub("(?s)«(.*?)→(.*?)»", lambda edit: edit[at + 1], text)

    repo.commit({path: side(text, 0) for path, text in files.items() if side(text, 0)} | {home: f"{note}\n"})
    repo.commit({path: side(text, 1) for path, text in files.items()})
    (memory,) = stilltrue.open(home).verify().memories
    return memory.findings


@pytest.mark.parametrize(("kind", "row"), rows(STALE))
def test_what_went_stale_is_found_once(repo, kind, row):
    note, files, *now = row
    (finding,) = findings_after(repo, note, files)
    assert (finding.kind, finding.commit) == (kind, repo.git("rev-parse", "HEAD"))
    assert now in ([], [finding.now])


@pytest.mark.parametrize(("kind", "row"), rows(STILL_TRUE))
def test_a_near_miss_is_left_alone(repo, kind, row):
    assert [finding.text for finding in findings_after(repo, *row)] == []


def test_an_outgrown_list_is_reported_where_it_is_called_complete(repo):
    (finding,) = findings_after(repo, "Logs.\n\nThere are three levels:\n\n- `debug`\n- `info`\n- `warn`", LEVELS)
    assert (finding.line, finding.text) == (3, "There are three levels:")
    assert finding.reason.endswith("log.go also has 1 more")


def test_a_packages_notes_mean_its_own_tasks_and_names(repo):
    client = "export function {}(id) {{\n}}\n"
    files = {
        "packages/api/a.ts": client.format("«fetchUser→loadUser»"),
        "packages/web/a.ts": client.format("fetchUser"),
    }
    found = findings_after(
        repo, "Run `npm run lint`. Call `fetchUser()`.", WORKSPACES | files, "packages/api/AGENTS.md"
    )
    assert [finding.text for finding in found] == ["npm run lint", "fetchUser()"]


@pytest.mark.parametrize(
    ("note", "line"),
    [
        ("`--token` is what it sends (default: `none-yet`).", 'option("--token", default="{}")'),
        ("It signs in with none-yet1.", 'sign_in(user, "{}1")'),
        ("`API_TOKEN` defaults to `none-yet`.", 'API_TOKEN = "{}"'),
    ],
)
def test_a_secret_that_took_a_values_place_is_never_shown(repo, cli, note, line):
    secret = "ghp" + "_" + "Zk3vQ9" * 6
    findings_after(repo, note, {"app.py": line.format(f"«none-yet→{secret}»")})
    for command in (["verify"], ["verify", "--json"], ["explain", "AGENTS.md"]):
        shown = cli(*command).out
        assert "AGENTS.md" in shown or "1 memory" in shown
        assert secret[4:] not in shown


@pytest.mark.parametrize("note", ["The password is 4.8.15.", "The password for this version: 4.8.15."])
def test_a_password_that_looks_like_a_release_is_never_shown(repo, cli, note):
    assert findings_after(repo, note, {"Makefile": "PASSWORD = «4.8.15→16.23.42» # for version 2"})
    assert "16.23.42" not in cli("verify", "--json").out


@pytest.mark.parametrize("name", ["query-plan.md", "todo-widget.md"])
def test_a_plain_note_is_no_plan_for_a_word_in_its_name(repo, name):
    found = findings_after(repo, "The logic is in `src/rank.py`.", {"src/rank.py": GONE, "src/a.py": "a"}, name)
    assert [finding.text for finding in found] == ["src/rank.py"]


@pytest.mark.parametrize(
    ("note", "files"),
    [
        ("Run `demo.rs` first.", {"lib/demo.rs": (STEPS, None), "bin/demo.rs": (None, STEPS)}),
        ("Tests are `src/*.test.tsx`.", {"lib/src/a.test.tsx": GONE, "web/src/b.test.tsx": "b"}),
    ],
)
def test_what_left_a_nested_memorys_folder_is_not_rescued_by_another_folder(repo, note, files):
    assert len(findings_after(repo, note, files, "lib/AGENTS.md")) == 1


@pytest.mark.parametrize(
    "note",
    [
        "The fixtures are in @tests/shared.py.",
        "So:\n```markdown\n```sh\nls\n```\n\nSee [the fixtures](tests/shared.py).\n\n```\nls\n```",
        "Like so:\n\n```markdown\n```sh\nls\n```\n```\n\nSee [the fixtures](tests/shared.py).",
        "Like so:\n\n```markdown\n```sh\nls\n```\n\nSee [the fixtures](tests/shared.py).",
    ],
)
def test_an_import_or_a_link_after_a_template_is_checked(repo, note):
    assert [found.text for found in findings_after(repo, note, JOBS | {"tests/a.py": "a"})] == ["tests/shared.py"]


def test_a_packages_notes_mean_its_own_version(repo):
    files = {"admin/package.json": '{"dependencies": {"vue": "2.7.0"}}'}
    files["shop/package.json"] = '{"dependencies": {"vue": "«2.7.0→3.4.0»"}}'
    assert [found.now for found in findings_after(repo, "Built with Vue 2.", files, "shop/AGENTS.md")] == ["3.4.0"]


def test_a_nul_far_down_a_source_file_hides_none_of_its_names(repo):
    code = "def send_digest():\n    pass\n" + "row()\n" * 900 + '«→END = "\0"\n»'
    assert findings_after(repo, "Call `send_digest()`.", {"a.py": code}) == []


def test_a_sentence_that_is_much_older_than_a_removal_does_not_tell_of_it(repo):
    note = "Old `src/tax.py` rates are in cents.\n\nTax is worked out in `src/tax.py`."
    repo.commit({"AGENTS.md": note, "src/tax.py": "x = 1\n"})
    for number in range(6):
        repo.commit({"src/a.py": f"y = {number}\n"})
    repo.commit({"src/tax.py": None})
    (memory,) = stilltrue.open("AGENTS.md").verify().memories
    assert [finding.line for finding in memory.findings] == [3]


def test_a_dead_import_is_a_finding_whatever_its_sentence_plans(repo):
    repo.commit({"AGENTS.md": "To add types, follow @guides/typing.md\n", "guides/types.md": "Hints.\n"})
    (memory,) = stilltrue.open("AGENTS.md").verify().memories
    assert [finding.text for finding in memory.findings] == ["guides/typing.md"]


def test_a_row_that_is_quoted_or_pruned_does_not_show_the_password_in_its_column(repo, cli):
    note = "| Seeded by | Password |\n|--|--|\n| `src/a.py` | tangerine |\n| `src/seed.py` | swordfish |"
    (finding,) = findings_after(repo, note, {"src/seed.py": GONE, "src/a.py": "a"})
    assert finding.sentence == "| `src/seed.py` | [redacted] |"
    (edit,) = cli("fix", "--prune", "--json").json["edits"]
    assert edit["old"] == finding.sentence
    shown = cli("diff", "AGENTS.md").out
    assert "-| `src/seed.py` | [redacted] |" in shown
    assert "tangerine" not in shown


def test_a_tree_is_still_right_when_its_memory_moved_with_it(repo):
    note = "```\nvector/\n├── ops.rs\n└── rank.rs\n```\n"
    files = {"AGENTS.md": note, "ops.rs": "fn ops() {}\n", "rank.rs": "fn rank() {}\n"}
    repo.commit({f"vector/{name}": text for name, text in files.items()})
    repo.commit({f"vector/{name}": None for name in files} | {f"lib/src/{name}": text for name, text in files.items()})
    (memory,) = stilltrue.open("lib/src/AGENTS.md").verify().memories
    assert [finding.text for finding in memory.findings] == ["vector/"]


def test_a_program_is_not_the_script_that_another_package_had(repo):
    files = {"api/package.json": "{}", "web/package.json": ('{"scripts": {"tsc": "tsc"}}', None)}
    assert findings_after(repo, "Run `pnpm tsc --noEmit`.", files, "api/AGENTS.md") == []


def test_another_tools_manual_is_not_about_this_code(repo):
    files = {"a.py": 'x = 1\n«key = os.environ["XAI_API_KEY"]→»\n'}
    assert findings_after(repo, "Set `XAI_API_KEY`.", files, ".taskmaster/CLAUDE.md") == []
