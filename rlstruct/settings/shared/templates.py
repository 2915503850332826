"""The files that `rlstruct new` writes for our settings."""

from pathlib import Path


def templates_of(*folders: str) -> dict[str, Path]:
    root = Path(__file__).parents[1] / "templates"
    return {file.stem: file for folder in folders for file in (root / folder).glob("*.txt")}
