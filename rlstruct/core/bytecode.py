"""Which globals and modules a function names."""

import dis
from collections.abc import Iterator
from types import CodeType


def mentions(code: CodeType) -> Iterator[tuple[str, list[str]]]:
    """Each ("global", [name, attribute, ...]) and ("import", [module, member, ...]), in inner functions too."""
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    for place, step in enumerate(steps):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS"):
            end = place + 1
            while steps[end].opname in ("LOAD_ATTR", "LOAD_METHOD"):
                end += 1
            yield "global", [named.argval for named in steps[place:end]]
        elif step.opname == "IMPORT_NAME":
            level, members = steps[place - 2].argval, steps[place - 1].argval
            yield "import", ["." * level + step.argval, *(members or ())]
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from mentions(inner)
