"""Change a nested map only where it is named. Nothing here alters its arguments."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any


def own_key(node: Mapping[Any, Any], name: Any) -> Any:
    """The key that `name` means: a dotted path can only spell the number 1 as the text "1"."""
    return name if name in node else next((key for key in node if str(key) == str(name)), name)


def merged(old: Any, new: Any) -> Any:
    """As in Hydra, a map keeps the entries that the new one does not name. Any other value is replaced."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    result = dict(old)
    for name, value in new.items():
        key = own_key(old, name)
        result[key] = merged(old.get(key), value)
    return result


def nested(path: Sequence[str], value: Any) -> Any:
    return {path[0]: nested(path[1:], value)} if path else value


def flattened(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    """A value under its key, then each of its entries under a dotted key, at every depth."""
    yield key, value
    if isinstance(value, dict):
        for name, entry in value.items():
            yield from flattened(f"{key}.{name}", entry)


def without(keys: set[str], key: str, value: Any) -> Any:
    """The value of `key`, less those of its entries whose dotted keys are given."""
    if not isinstance(value, dict):
        return value
    return {name: without(keys, own, entry) for name, entry in value.items() if (own := f"{key}.{name}") not in keys}


def with_keys(params: Mapping[str, Any], changes: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    """Parameters after changes such as {"options.size": 4}. An entry's own key prevails over its map's."""
    result = dict(params)
    for key in sorted(changes, key=lambda key: key.count(".")):
        name, *path = key.split(".")
        result[name] = merged(result.get(name, defaults.get(name)), nested(path, changes[key]))
    return result
