"""Judge an experiment's claims on its table."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from rlstruct.analysis import fits
from rlstruct.analysis.curves import Curve, curve_of, groups, rows_where
from rlstruct.analysis.fits import Estimate
from rlstruct.analysis.spec import Claim, Where
from rlstruct.analysis.verdicts import Verdict, within
from rlstruct.core.errors import InputError


class _NoRows(Exception):
    pass


def judge(
    name: str,
    claim: Claim,
    table: pd.DataFrame,
    excused: bool = False,
    failed_at: Callable[[Where], bool] = lambda _: False,
) -> Iterator[Verdict]:
    """`excused`: its data may rightly be absent, and it is then "not run" and not "missing".

    `failed_at` says whether trials failed among some rows. The claim is not judged on the rest of those.
    """
    parts: list[Where] = [{}]
    if claim.each and {*claim.each, *claim.where} <= set(table):
        parts = [at for at, _ in groups(rows_where(table, claim.where), claim.each)] or parts
    for at in parts:
        title = f"{name}[{', '.join(f'{key}={value}' for key, value in at.items())}]" if at else name
        try:
            if any(failed_at(claim.where | at | side) for side in ({}, claim.versus or {})):
                raise _NoRows("some of its trials failed")
            found = _estimate(claim, table, claim.where | at)
        except (_NoRows, InputError) as error:
            found = Estimate(np.full(2, np.nan), str(error))
        yield _verdict(title, claim, found, (claim.where | at).get("algo"), excused)


def _verdict(name: str, claim: Claim, found: Estimate, algo: object, excused: bool) -> Verdict:
    claimed = claim.claimed or claim.band
    unjudged = Verdict(
        name=name,
        says=claim.says,
        source=claim.source,
        statistic=claim.statistic,
        value=None,
        interval=(None, None),
        band=claim.band,
        claimed=claimed,
        verdict="not judged",
        status="not run" if excused else "missing",
        note=found.note,
        nominal=claim.nominal,
        algo=algo if isinstance(algo, str) else None,
    )
    if not math.isfinite(found.value):
        hint = f"; does the sweep of {claim.reach.by} bracket the target?" if claim.reach else ""
        return replace(unjudged, note=found.note + hint)
    low, high = (bound if math.isfinite(bound) else None for bound in found.bounds)
    return replace(
        unjudged,
        value=found.value,
        interval=(low, high),
        verdict="reproduced" if within(found.value, claimed) else "not reproduced",
        status="in band" if within(found.value, claim.band) else "left its band",
    )


def _estimate(claim: Claim, table: pd.DataFrame, where: Where) -> Estimate:
    curve = _curve(claim, table, where)
    if claim.statistic == "level":
        return fits.level(curve)
    if claim.statistic == "growth":
        rate = fits.slope(curve, log_x=False)
        return Estimate(np.exp(rate.draws), rate.note)
    if claim.versus is None:
        return fits.slope(curve)
    x, (ours, theirs) = fits.aligned(curve, _curve(claim, table, where | claim.versus))
    with np.errstate(all="ignore"):
        ratio = Curve(x, ours / theirs)
    return fits.level(ratio) if claim.statistic == "ratio" else fits.slope(ratio)


def _curve(claim: Claim, table: pd.DataFrame, where: Where) -> Curve:
    rows = rows_where(table, where)
    if rows.empty:
        raise _NoRows("no rows with " + ", ".join(f"{key}={value}" for key, value in where.items()))
    rivals = [curve_of(part, claim) for _, part in groups(rows, [claim.best_of] if claim.best_of else [])]
    x, draws = fits.aligned(*rivals)
    return Curve(x, np.fmin.reduce(draws))
