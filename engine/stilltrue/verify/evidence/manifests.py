"""Parsed manifests. One that does not parse reads as None, so that nothing is concluded from it."""

import json
import re
from functools import lru_cache
from typing import Any

_SIZE_LIMIT = 512 * 1024
_JSONC_COMMENTS = re.compile(r'("(?:\\.|[^"\\\n])*+"?)|//.*|/\*(?s:.*?)(?:\*/|\Z)')
_JSONC_EXTRAS = re.compile(r'("(?:\\.|[^"\\\n])*+"?)|,(?=\s*[}\]])')
_VENDORED = re.compile(r"(?:^|/)(?:node_modules|vendor|third_party|testdata|fixtures?)/")


def is_ours(path: str) -> bool:
    return not _VENDORED.search(path)


def serves(manifest: str, package: str) -> bool:
    """Whether a manifest lies in a package's folder, which ends in a slash, or above it. A sibling's does not."""
    return manifest.startswith(package) or package.startswith(manifest[: manifest.rfind("/") + 1])


def parse(path: str, text: str) -> Any:
    """JSON, TOML or YAML, by the file's extension."""
    return _parse(path.rpartition(".")[2].lower(), text) if len(text) <= _SIZE_LIMIT else None


def table(document: Any, *keys: str) -> dict[str, Any]:
    """The mapping under `keys`, or an empty one if the document has another shape."""
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document if isinstance(document, dict) else {}


@lru_cache(maxsize=1024)
def _parse(extension: str, text: str) -> Any:
    try:
        if extension in ("yml", "yaml"):
            return _yaml(text)
        if extension == "toml":
            import tomllib

            return tomllib.loads(text)
        return json.loads(_JSONC_EXTRAS.sub(r"\1", _JSONC_COMMENTS.sub(r"\1", text)) if extension == "jsonc" else text)
    except (ValueError, RecursionError):
        return None


def _yaml(text: str) -> Any:
    import yaml

    if text.count("[") + text.count("{") - text.count("]") - text.count("}") > 200:
        return None  # libyaml recurses on the C stack
    try:
        return yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except yaml.YAMLError:
        return None
