"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

OUTPUTS = Path("outputs")

Out = Annotated[Path, Option(metavar="DIR", help="The folder that holds the runs and the store.")]
ConfigDirs = Annotated[
    list[Path] | None,
    Option("--config-dir", metavar="DIR", help="A folder with your experiments, and presets in env/ and algo/."),
]
Plugins = Annotated[
    list[Path] | None,
    Option("--plugin", metavar="FILE", help="A Python file with your algorithms, environments or settings."),
]
