"""One self-contained HTML page of every saved run: figures, verdicts, and how to reproduce them."""

from base64 import b64encode
from html import escape
from pathlib import Path

from rlstruct.analysis.verdicts import Verdict, show_band
from rlstruct.core.errors import InputError
from rlstruct.output.folder import RunFolder, drafting, run_folders
from rlstruct.output.manifest import Manifest

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1a1a1a; background: white; max-width: 62rem;
       margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
section { border-top: 1px solid #ccc; margin-top: 2.5rem; }
img { display: block; max-width: 100%; margin: 1rem 0; zoom: 0.65; }
.wide { overflow-x: auto; }
table { border-collapse: collapse; width: 100%; font-size: 0.9em; }
th, td { text-align: left; vertical-align: top; padding: 0.35rem 0.6rem; border-bottom: 1px solid #e4e4e4; }
td:first-child { min-width: 14rem; } td + td, th { white-space: nowrap; font-variant-numeric: tabular-nums; }
pre { background: #f4f4f4; padding: 0.6rem; white-space: pre-wrap; }
small { color: #555; } .good { color: #00694d; } .bad { color: #b34700; font-weight: 600; }
"""


def write_report(out: Path) -> Path:
    folders = run_folders(out)
    if not folders:
        raise InputError(f"no run under {out}; `rlstruct run` makes one")
    index, sections = [], []
    for number, folder in enumerate(folders):
        link = f'<a href="#run{number}">{escape(folder.path.name)}</a>'
        try:
            verdicts = folder.judged_again()
            body = _run(folder, folder.manifest(), verdicts)
        except InputError as error:
            verdicts, body = [], f'<p class="bad">{escape(str(error))}</p>'
        counts = [sum(v.verdict == wanted for v in verdicts) for wanted in ("reproduced", "not reproduced")]
        index.append([link, *map(str, counts), str(sum(verdict.failed for verdict in verdicts))])
        sections.append(f'<section id="run{number}"><h2>{escape(folder.path.name)}</h2>\n{body}</section>')
    page = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>rlstruct report</title><style>{_STYLE}</style><h1>rlstruct report</h1>",
        "<p>A claim is <i>reproduced</i> if its statistic lies where its source puts it. "
        "Its <i>band</i> is where we expect the statistic; leaving the band is a regression.</p>",
        _table(["Run", "Reproduced", "Not reproduced", "Out of band or missing"], index),
        *sections,
        "</html>",
    ]
    with drafting(out) as draft:
        (draft / "report.html").write_bytes("\n".join(page).encode())
        return (draft / "report.html").replace(out / "report.html")


def _run(folder: RunFolder, manifest: Manifest, verdicts: list[Verdict]) -> str:
    config = manifest.config
    parts = [f"<p><b>{escape(config.title)}</b></p><p>{escape(config.about)}</p>"]
    parts += [_picture(folder, name) for name in config.figures]
    parts += [f"<p>{escape(note)}</p>" for note in (*manifest.left_out.values(), *manifest.notes)]
    parts += [f'<pre class="bad">{escape(failure)}</pre>' for failure in manifest.failures]
    if verdicts:
        parts.append(verdicts_html(verdicts))
    versions = [f"{name} {version}" for name, version in manifest.versions.items() if version]
    versions += [f"commit {manifest.commit}"] if manifest.commit else []
    return "\n".join([*parts, f"<pre>{escape(manifest.command)}</pre><small>{escape(', '.join(versions))}</small>"])


def _picture(folder: RunFolder, name: str) -> str:
    for suffix, media in (("png", "image/png"), ("svg", "image/svg+xml")):
        if (file := folder.path / f"{name}.{suffix}").is_file():
            return (
                f'<img alt="Figure {escape(name)}" src="data:{media};base64,{b64encode(file.read_bytes()).decode()}">'
            )
    return f'<p class="bad">The figure {escape(name)} has no PNG; <code>rlstruct plot</code> draws it.</p>'


def verdicts_html(verdicts: list[Verdict]) -> str:
    return _table(["Claim", "Value", "95% interval", "Band", "Verdict"], list(map(_claim, verdicts)))


def _claim(verdict: Verdict) -> list[str]:
    name, statistic, value, interval, band, status, outcome = map(escape, verdict.cells())
    details = "; ".join(filter(None, (name, escape(verdict.source), escape(verdict.note))))
    claimed = f"<br><small>source: {escape(show_band(verdict.claimed))}</small>" * (verdict.claimed != verdict.band)
    return [
        f"{escape(verdict.says)}<br><small>{details}</small>",
        f"{value}<br><small>{statistic}</small>",
        interval,
        f'{band}<br><small class="{"bad" if verdict.failed else ""}">{status}</small>',
        f'<span class="{"good" if outcome == "reproduced" else "bad"}">{outcome}</span>{claimed}',
    ]


def _table(headings: list[str], rows: list[list[str]]) -> str:
    """The cells are HTML already."""
    head = "".join(f"<th>{heading}</th>" for heading in headings)
    body = "\n".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    return f'<div class="wide"><table><tr>{head}</tr>\n{body}</table></div>'
