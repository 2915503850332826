"""Find experiments and presets, ours and the user's, and have Hydra compose them.

Nothing here instantiates or interpolates, so a config can neither run code nor read the environment.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hydra import compose, initialize
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import MarkedYAMLError, YAMLError

from rlstruct.core import registry
from rlstruct.core.errors import InputError, unknown
from rlstruct.core.registry import Component, Kind
from rlstruct.core.sources import PACKAGE
from rlstruct.core.validation import checked
from rlstruct.figures.spec import Look

BUILT_IN = PACKAGE / "_data" if (PACKAGE / "_data").is_dir() else PACKAGE.parent
MOST_BYTES = 1_000_000


@dataclass(frozen=True)
class Preset:
    """What a name such as `algo=wbg` stands for: a component, some of its parameters, and its look."""

    name: str
    component: Component
    params: dict[str, Any]
    about: str
    fidelity: str
    look: Look


class Library:
    """The user's folders come first, so her file replaces a built-in of the same name."""

    def __init__(self, config_dirs: Sequence[str | Path] = ()) -> None:
        for folder in config_dirs:
            if not Path(folder).is_dir():
                raise InputError(f"no config folder at {folder}")
        own = [Path(folder).resolve() / part for folder in config_dirs for part in ("", "configs", "experiments")]
        self.folders = [*filter(Path.is_dir, own), BUILT_IN / "configs", BUILT_IN / "experiments"]
        self._presets: dict[tuple[Kind, str], Preset] = {}

    def files(self, group: str = "") -> dict[str, Path]:
        found = (file for folder in reversed(self.folders) for file in sorted((folder / group).glob("*.y*ml")))
        return {file.stem: file for file in found}

    def names(self, kind: Kind) -> list[str]:
        return sorted({*self.files(kind), *registry.names(kind)})

    def experiment(self, name: str) -> dict[str, Any]:
        """An experiment by its name, or by the path of its YAML file."""
        if name.lower().endswith((".yaml", ".yml")):
            return self._compose(Path(name), "")
        files = self.files()
        return self._compose(files[_spelled(name, list(files), "experiment")], "")

    def preset(self, kind: Kind, typed: str) -> Preset:
        if (kind, typed) not in self._presets:
            files, name = self.files(kind), _spelled(typed, self.names(kind), kind)
            # A plug-in that takes a built-in's name takes its place, preset and all.
            own = registry.REGISTERED.get((kind, name))
            replaced = own and not own.built_in and name in files and BUILT_IN / "configs" in files[name].parents
            config = self._compose(files[name], kind) if name in files and not replaced else {}
            component = registry.lookup(kind, str(config.pop("use", name)))
            look = {key: config.pop(key) for key in Look.model_fields if key in config}
            about, fidelity = config.pop("about", component.about), config.pop("fidelity", component.fidelity)
            look_of = checked(Look, look, f"{kind} {name}: ")
            self._presets[kind, typed] = Preset(name, component, config, about, fidelity, look_of)
        return self._presets[kind, typed]

    def _compose(self, file: Path, group: str) -> dict[str, Any]:
        try:
            if file.stat().st_size > MOST_BYTES:
                raise InputError(f"it is larger than the limit of {MOST_BYTES:,} bytes")
            config = OmegaConf.load(file)
            if not isinstance(config, DictConfig):
                raise InputError("expected lines of the form key: value")
            if "defaults" in config:
                config = self._with_defaults(config, group, file.resolve().parent)
        except MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else "?"
            raise InputError(f"{file}, line {line}: {error.problem}") from None
        except UnicodeDecodeError:
            raise InputError(f"{file} is not UTF-8 text; save it as UTF-8") from None
        except (HydraException, OmegaConfBaseException, YAMLError, OSError, ValueError) as error:
            raise InputError(f"{file}: {str(error).strip().splitlines()[0]}") from None
        return OmegaConf.to_container(config, resolve=False)  # type: ignore[return-value]

    def _with_defaults(self, config: DictConfig, group: str, beside: Path) -> DictConfig:
        # Only a primary config may set Hydra's search path, which can import modules. So ours is primary.
        path = [f"file://{folder}" for folder in (*self.folders, beside)]
        store = ConfigStore.instance()
        store.store("rlstruct_file", config, group=group or None)
        entry = f"{group}/rlstruct_file@_global_" if group else "rlstruct_file"
        store.store("rlstruct_primary", {"defaults": [entry, "_self_"], "hydra": {"searchpath": path}})
        with _own_hydra():
            return compose("rlstruct_primary")


def _spelled(typed: str, names: list[str], what: str) -> str:
    """The name that is meant, in whatever letter case it was typed."""
    found = [typed] if typed in names else [name for name in names if name.lower() == typed.lower()]
    if len(found) != 1:
        raise unknown(what, typed, names)
    return found[0]


@contextmanager
def _own_hydra() -> Iterator[None]:
    """Hydra's state is global, and the caller may be a Hydra application herself."""
    callers = GlobalHydra.instance().hydra
    GlobalHydra.instance().clear()
    try:
        with initialize(config_path=None, version_base=None):
            yield
    finally:
        GlobalHydra.instance().hydra = callers
