"""The versions of runtimes and dependencies that a repository's manifests declare."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from stilltrue.verify.evidence import manifests
from stilltrue.verify.evidence.manifests import table
from stilltrue.verify.evidence.tree import Paths, Tree

_ALIASES = {"nodejs": "node", "golang": "go", "net": "dotnet", "jdk": "java", "jvm": "java"}
_ALIASES |= {"rubyonrails": "rails", "nextjs": "next", "vuejs": "vue", "expressjs": "express", "threejs": "three"}
_ALIASES |= {"postgresql": "postgres", "laravelframework": "laravel", "exposdk": "expo"}
_ALIASES |= {"tailwind": "tailwindcss", "sveltejskit": "sveltekit", "tanstackquery": "tanstackreactquery"}
_ALIASES |= {"materialui": "muimaterial", "mui": "muimaterial", "mongodb": "mongo", "phoenixliveview": "liveview"}
RUNTIMES = frozenset(
    "node python ruby go golang rust java php dotnet elixir npm pnpm yarn bun cpp ios macos "
    "minsdk targetsdk compilesdk".split()
)
"""A project goes on using these when it stops pinning them."""
_MAIN_PACKAGE = re.compile(r"(?:@|^(?=([\w-]+)(?:php)?/\1$))([\w-]+)(?:/(?:core|native|client)|(?:js|php)?/\2(?:-js)?)")
"""`@angular/core`, `@biomejs/biome` and `pestphp/pest` are Angular, Biome and Pest."""
_JAVA_PROPERTIES = ("java.version", "jdk.version", "maven.compiler.release", "maven.compiler.source")
_STANDS_FOR_ITS_FAMILY = re.compile(r"-(?:starter-parent|dependencies|bom)$")
_JAVA_IN_GRADLE = re.compile(
    r"(?:JavaLanguageVersion\.of\(|jvmToolchain\(|JavaVersion\.VERSION_(?:1_)?|\bjavaVersion ?= ?[\"']?(?=\d\d))(\d+)"
)
_NAMED_VERSION = re.compile(
    r"(?m)^[ \t]*(?:\w+ |ThisBuild / )?([a-z][\w.-]*?)[_.-]?[Vv]ersion *:?= *[\"']?(\d+\.[\d.]*\d)"
)
_REQUIREMENTS = re.compile(r"requirements(?:[-_./](?:base|common|prod\w*|dev\w*|local|tests?|lint|ci))?\.(?:txt|in)$")
_PEP_508 = re.compile(r"\s*+([A-Za-z][\w.-]*+)\s*+(?:\[[^\]]*\])?\s*+(?:\(?([<>=~!][^;#)]*)|[;#@]|$)")


class Declared(NamedTuple):
    name: str
    version: str
    """As the manifest writes it: `^5.1.0`, `>=3.11`."""
    is_minimum: bool = False
    """It is the oldest runtime that the project supports."""
    path: str = ""


Reader = Callable[[str, str], Iterable[Declared]]
"""Takes a manifest's path and text."""


@lru_cache(maxsize=1 << 14)
def name_key(name: str) -> str:
    """What `Next.js` and `next`, or `Tailwind CSS` and `tailwindcss`, have in common."""
    squashed = _squashed(_MAIN_PACKAGE.sub(r"\2", name).replace("++", "pp"))
    return _ALIASES.get(squashed, squashed)


def sources(paths: Paths) -> list[str]:
    named = paths.named(*_READERS, "*.txt", "*.in")
    return [path for path in dict.fromkeys(named) if manifests.is_ours(path) and _reader(path)]


def declared(tree: Tree, key: str) -> list[Declared]:
    """What the manifests say of the name with this `name_key`, the shallowest first."""
    # Importing a TOML or YAML parser costs more than all the rest, and most numbers in a text are no versions.
    paths = [path for path, letters in _manifests(tree).items() if letters is None or key in letters]
    entries = (entry for path in paths for entry in _read(path, tree.text(path)).get(key, ()))
    return [entry for entry in entries if re.match(r"[\s<>=~^v]*\d", entry.version)]


def names(tree: Tree, path: str) -> dict[str, Declared]:
    """What one manifest declares, with a version or without, by `name_key`."""
    return {key: entries[0] for key, entries in _read(path, tree.text(path)).items()}


@lru_cache(maxsize=16)
def _manifests(tree: Tree) -> dict[str, str | None]:
    paths = sources(tree)
    return {path: _squashed(tree.text(path)) if path.endswith(("toml", "yml", "yaml")) else None for path in paths}


@lru_cache(maxsize=1024)
def _squashed(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "", text.lower())


@lru_cache(maxsize=1024)
def _read(path: str, text: str) -> dict[str, list[Declared]]:
    reader, found = _reader(path), defaultdict(list)
    for entry in reader(path, text) if reader else ():
        if entry.name:
            found[name_key(entry.name)].append(entry._replace(version=entry.version.strip(), path=path))
    return found


@lru_cache(maxsize=1 << 14)
def _reader(path: str) -> Reader | None:
    name = path.rpartition("/")[2].lower()
    if _REQUIREMENTS.search(path):
        return _requirements
    return _READERS.get(name) or _READERS.get(f"*.{name.rpartition('.')[2]}")


def _entries(versions: dict[str, Any], *, is_minimum: bool = False) -> Iterator[Declared]:
    for name, version in versions.items():
        version = table(version).get("version", version)
        yield Declared(name, version if isinstance(version, str) else "", is_minimum or name in ("python", "php"))


def _package_json(path: str, text: str) -> Iterator[Declared]:
    document = table(manifests.parse(path, text))
    yield from _entries(table(document, "engines"), is_minimum=True)
    for section in ("dependencies", "devDependencies", "peerDependencies", "volta", "require", "require-dev"):
        yield from _entries(table(document, section))
    name, _, version = str(document.get("packageManager", "")).partition("@")
    yield Declared(name, version.partition("+")[0])


def _pyproject(path: str, text: str) -> Iterator[Declared]:
    document = manifests.parse(path, text)
    project = table(document, "project")
    yield Declared("python", str(project.get("requires-python", "")), True)
    groups = (table(project, "optional-dependencies") | table(document, "dependency-groups")).values()
    lines = (str(line) for group in (project.get("dependencies"), *groups) if isinstance(group, list) for line in group)
    yield from _requirements(path, "\n".join(lines))
    poetry = table(document, "tool", "poetry")
    for group in (poetry, *table(poetry, "group").values()):
        yield from _entries(table(group, "dependencies"))


def _requirements(path: str, text: str) -> Iterator[Declared]:
    return (Declared(found[1], found[2] or "") for line in text.splitlines() if (found := _PEP_508.match(line)))


def _hooks(path: str, text: str) -> Iterator[Declared]:
    """The tools that pre-commit installs. A local hook's id is any word."""
    for repo in re.split(r"(?m)^[ \t]*- +repo: *(?=\S)", text)[1:]:
        if repo.lstrip("\"'").startswith("http"):
            yield from (Declared(name, "") for name in re.findall(r"(?m)^[ \t]*- +id: *([\w-]+)", repo))


def _cargo(path: str, text: str) -> Iterator[Declared]:
    document = table(manifests.parse(path, text))
    for part in (document, table(document, "workspace")):
        yield Declared("rust", str(table(part, "package").get("rust-version", "")), True)
        yield Declared("edition", str(table(part, "package").get("edition", "")))
        for entry in _entries(table(part, "dependencies") | table(part, "dev-dependencies")):
            yield entry._replace(version=re.sub(r"^(?=\d)", "^", entry.version))  # Cargo's default


def _tables(*keys: str) -> Reader:
    return lambda path, text: [entry for key in keys for entry in _entries(table(manifests.parse(path, text), key))]


def _msbuild(path: str, text: str) -> Iterator[Declared]:
    for element in _xml(text):
        if element.tag.startswith("TargetFramework"):
            yield from (Declared("dotnet", version) for version in re.findall(r"\bnet(\d+\.\d+)", element.text or ""))
        elif element.tag in ("PackageReference", "PackageVersion"):
            yield Declared(element.get("Include", ""), element.get("Version", ""))


def _pom(path: str, text: str) -> Iterator[Declared]:
    elements = [(element.tag.rpartition("}")[2], element) for element in _xml(text)]
    properties = {f"${{{tag}}}": element.text or "" for tag, element in elements}
    for tag, element in elements:
        if tag in _JAVA_PROPERTIES:
            yield Declared("java", (element.text or "").removeprefix("1."), True)
        elif tag in ("dependency", "parent", "plugin"):
            name = _STANDS_FOR_ITS_FAMILY.sub("", element.findtext("{*}artifactId", ""))
            version = element.findtext("{*}version", "")
            if name_key(name) not in RUNTIMES:
                yield Declared(name, properties.get(version, version))


def _gradle(path: str, text: str) -> Iterator[Declared]:
    yield from (Declared("java", version, True) for version in _JAVA_IN_GRADLE.findall(text))
    yield from (
        Declared(*found) for found in re.findall(r"\b((?:min|target|compile)Sdk)(?:Version)? ?[= (] ?(\d+)", text)
    )
    for name, version in re.findall(r"[\"'][\w.-]+:([\w.-]+):(\d[\d.]*)[\"']", text):
        if name_key(name) not in RUNTIMES:
            yield Declared(name, version)
    yield from _named_versions(path, text)
    for plugin, version in re.findall(r"(kotlin|springframework\.boot)\b.{1,30} version [\"']([\d.]+)", text):
        yield Declared(plugin.replace("framework", ""), version)


def _named_versions(path: str, text: str) -> Iterator[Declared]:
    """Build scripts keep them in variables such as `springBootVersion`."""
    return (Declared(name, version) for name, version in _NAMED_VERSION.findall(text))


def _sbt(path: str, text: str) -> Iterator[Declared]:
    yield from _named_versions(path, text)
    for listed in re.findall(r"crossScalaVersions *:= *\w+\(([^)]*)", text):
        yield from (Declared("scala", version) for version in re.findall(r'"(\d[\d.]*)"', listed))


def _pubspec(path: str, text: str) -> Iterator[Declared]:
    document = manifests.parse(path, text)
    yield from _entries(table(document, "dependencies") | table(document, "dev_dependencies"))
    for name, version in table(document, "environment").items():
        yield Declared("dart" if name == "sdk" else name, str(version), True)


def _swift(path: str, text: str) -> Iterator[Declared]:
    for version in re.findall(r"^// ?swift-tools-version: ?([\d.]+)", text):
        yield Declared("swift", version, True)
    for platform, version in re.findall(r"\.(iOS|macOS|tvOS|watchOS|visionOS)\((?:\.v|\")([\d_.]+)", text):
        yield Declared(platform, version.replace("_", "."), True)
    for name, version in re.findall(r"/([\w-]+?)(?:\.git)?\",[^\"\n]*\"(\d[\d.]*)", text):
        yield Declared(name, f"^{version}")


def _compose(path: str, text: str) -> Iterator[Declared]:
    for service in table(manifests.parse(path, text), "services").values():
        name, _, tag = str(table(service).get("image", "")).rpartition("/")[2].partition(":")
        yield Declared(name, tag.partition("-")[0])


def _xml(text: str) -> Iterable[Any]:
    from xml.etree import ElementTree

    try:
        return [] if "<!ENTITY" in text else ElementTree.fromstring(text).iter()
    except (ElementTree.ParseError, ValueError):
        return []


def _lines(*patterns: str, minimum: str = "") -> Reader:
    """For line formats, and for manifests that are programs. Each pattern captures a name and a version."""
    return lambda path, text: [
        Declared(name, version, name == minimum)
        for pattern in patterns
        for name, version in re.findall(pattern, text, re.M)
    ]


def _pinned(name: str) -> Reader:
    return lambda path, text: [Declared(name, text.strip().removeprefix(f"{name}-").partition("\n")[0])]


_READERS: dict[str, Reader] = {
    "package.json": _package_json,
    "composer.json": _package_json,
    "pnpm-workspace.yaml": _tables("catalog"),
    "pyproject.toml": _pyproject,
    ".pre-commit-config.yaml": _hooks,
    "deno.json": lambda path, text: [Declared(name, "") for name in table(manifests.parse(path, text), "imports")],
    "cargo.toml": _cargo,
    "go.mod": _lines(r"^(go) (\S+)", r"^(?:require |\t)\S*/([\w.-]+?)(?:/v\d+)? (v[\d.]+)$", minimum="go"),
    "gemfile": _lines(r"^(ruby) [\"']([^\"']+)", r"^[ \t]*gem [\"']([\w-]+)[\"'](?:, *[\"']([^\"']+))?"),
    "*.gemspec": _lines(r"^[ \t]*\w+\.add_\w*dependency[ (][\"']([\w-]+)[\"'](?:, *[\"']([^\"']+))?"),
    "package.swift": _swift,
    "cmakelists.txt": lambda path, text: [Declared("cpp", one) for one in re.findall(r"CXX_STANDARD (\d\d)\b", text)],
    "gemfile.lock": _lines(r"^    ([\w-]+) \(([\d.]+)\)"),
    "mix.exs": _lines(r"\b(elixir): \"([^\"]+)", r"\{:(\w+), \"([^\"]+)", minimum="elixir"),
    "pubspec.yaml": _pubspec,
    ".fvmrc": _lines(r'"(flutter)": *"([\d.]+)"'),
    "build.sbt": _sbt,
    "gradle.properties": _named_versions,
    "libs.versions.toml": _tables("versions"),
    "build.gradle": _gradle,
    "build.gradle.kts": _gradle,
    "gradle-wrapper.properties": _lines(r"^distributionUrl=.*/(gradle)-([\d.]+)-"),
    "pom.xml": _pom,
    "*.csproj": _msbuild,
    "directory.build.props": _msbuild,
    "directory.packages.props": _msbuild,
    "mise.toml": _tables("tools"),
    ".mise.toml": _tables("tools"),
    ".tool-versions": _lines(r"^([\w-]+)[ \t]+(\S+)"),
    "rust-toolchain.toml": lambda path, text: _entries(
        {"rust": table(manifests.parse(path, text), "toolchain").get("channel")}
    ),
    "docker-compose.yml": _compose,
    "docker-compose.yaml": _compose,
    "compose.yml": _compose,
    "compose.yaml": _compose,
    ".nvmrc": _pinned("node"),
    ".node-version": _pinned("node"),
    ".python-version": _pinned("python"),
    ".ruby-version": _pinned("ruby"),
    "dockerfile": _lines(r"^FROM (?:\S*/)?(python|node|golang|ruby|rust|php|elixir):(\d[\d.]*)"),
}
