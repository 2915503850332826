"""rlstruct solve and rlstruct inspect"""

import json
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from rlstruct.core.errors import InputError

File = Annotated[
    Path,
    Argument(
        metavar="FILE",
        help="A CSV of state,action,next_state,probability,reward, or a .npz with P and r.",
        show_default=False,
    ),
]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object.")]
SHOWN = 10  # classes, and states in a class


def solve(
    file: File,
    gamma: Annotated[float | None, Option(metavar="G", help="Discount by G. It may go with --horizon.")] = None,
    average: Annotated[bool, Option("--average", help="Maximise the long-run average reward.")] = False,
    horizon: Annotated[int | None, Option(metavar="H", help="Maximise the total reward of H steps.")] = None,
    as_json: AsJson = False,
) -> None:
    """Find an optimal policy of your MDP, and what it earns."""
    if average == (gamma is not None or horizon is not None):
        raise InputError("choose one of --gamma G, --average and --horizon H")
    import numpy as np

    from rlstruct.mdp import solve_average, solve_discounted, solve_finite_horizon
    from rlstruct.mdp.files import read_mdp

    mdp = read_mdp(file)
    if horizon is not None:
        found = solve_finite_horizon(mdp, horizon, 1.0 if gamma is None else gamma)._asdict()
    else:
        found = (solve_average(mdp) if gamma is None else solve_discounted(mdp, gamma))._asdict()
    error_bound, states = found.pop("error_bound"), list(mdp.state_labels)
    found["policy"] = np.array(mdp.action_labels, object)[found["policy"]]
    if as_json:
        lists = {name: array.tolist() for name, array in found.items()}
        print(json.dumps({"states": states, **lists, "error_bound": error_bound}))
        return
    names = {"policy": "action", "values": "value"}
    columns = {"state": states * (horizon or 1)} | {names.get(k, k): v.ravel().tolist() for k, v in found.items()}
    if horizon:
        columns = {"step": [step for step in range(horizon) for _ in states]} | columns
    _print_table([list(columns), *zip(*columns.values(), strict=True)])
    print(f"\nerror bound: {error_bound:.2g}")


def inspect(file: File, as_json: AsJson = False) -> None:
    """Show your MDP's size, its communicating classes, and how hard it is to learn."""
    import numpy as np

    from rlstruct.mdp import minorization_time, mixing_time, solve_average
    from rlstruct.mdp.classes import communicating_classes, transitions
    from rlstruct.mdp.files import read_mdp
    from rlstruct.mdp.hardness import diameter, smallest_gap
    from rlstruct.mdp.mixing import Quantity

    mdp = read_mdp(file)
    best, (of_state, closed) = solve_average(mdp), communicating_classes(mdp)
    size = {
        "states": mdp.states,
        "actions": mdp.actions,
        "pairs": int(mdp.allowed.sum()),
        "transitions": len(transitions(mdp)[0]),
    }
    members: dict[int, list[str | int]] = {}
    for label, number in zip(mdp.state_labels, of_state.tolist(), strict=True):
        members.setdefault(number, []).append(label)
    quantities = {
        "mixing_time": mixing_time(mdp),
        "minorization_time": minorization_time(mdp),
        "bias_span": Quantity.of(np.ptp(best.bias), exact=True),
        "diameter": diameter(mdp),
        "smallest_gap": Quantity.of(smallest_gap(mdp, best), exact=True),
    }
    if as_json:
        classes = [{"states": labels, "closed": bool(closed[number])} for number, labels in members.items()]
        finite = {k: {"value": v if math.isfinite(v) else None, "kind": kind} for k, (v, kind) in quantities.items()}
        print(json.dumps({**size, "classes": classes, **finite}))
        return
    _print_table([*size.items(), ("communicating classes", f"{len(closed)}, of which {closed.sum()} closed")])
    for number in list(members)[:SHOWN]:
        print(f"  {'closed' if closed[number] else 'can be left'}: {_some(members[number])}")
    if len(members) > SHOWN:
        print(f"  and {len(members) - SHOWN:,} more classes")
    print()
    _print_table(
        (name.replace("_", " "), f"{value:.7g}", kind + (f": {_WHY_INFINITE[name]}" if value == math.inf else ""))
        for name, (value, kind) in quantities.items()
    )


_WHY_INFINITE = {
    "mixing_time": "some policy is periodic or has several recurrent classes",
    "minorization_time": "for the same reason",
    "diameter": "some state cannot be reached from another",
    "smallest_gap": "no action is worse, unless it lowers the gain",
}


def _some(labels: Sequence[str | int]) -> str:
    return ", ".join(map(str, labels[:SHOWN])) + (f" and {len(labels) - SHOWN:,} more" if len(labels) > SHOWN else "")


def _print_table(rows: Iterable[Sequence[Any]]) -> None:
    texts = [[f"{cell + 0:.10g}" if isinstance(cell, float) else str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    print("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in texts))
