"""One self-contained HTML page of every saved run: figures, verdicts, and how to reproduce them."""

from base64 import b64encode
from html import escape
from pathlib import Path

from rlstruct.analysis.verdicts import Verdict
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
_COUNTED = ("reproduced", "consistent with", "inconclusive", "not reproduced", "as expected")
_TONES = {"reproduced": "good", "not reproduced": "bad", "not as expected": "bad", "not judged": "bad"}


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
        counts = [sum(v.verdict == wanted for v in verdicts) for wanted in _COUNTED]
        index.append([link, *map(str, counts), str(sum(verdict.failed for verdict in verdicts))])
        sections.append(f'<section id="run{number}"><h2>{escape(folder.path.name)}</h2>\n{body}</section>')
    page = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>rlstruct report</title><style>{_STYLE}</style><h1>rlstruct report</h1>",
        "<p>A source's claim is <i>reproduced</i> if the whole 95% interval lies in the source's range, <i>not "
        "reproduced</i> if none of it does, and else <i>inconclusive</i>. Where the source gives a bound that the "
        "instance does not come near, the most that we say is <i>consistent with</i>. "
        "A <i>band</i> is what we expect of our own code; leaving it is a regression.</p>",
        _table(["Run", *map(str.capitalize, _COUNTED), "Out of band or missing"], index),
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
    return _table(["Claim", "Value", "95% interval", "Verdict", "Our band"], list(map(_claim, verdicts)))


def _claim(verdict: Verdict) -> list[str]:
    cells = {heading: escape(cell) for heading, cell in verdict.cells().items()}

    def small(*headings: str) -> str:
        return "".join(f"<br><small>{heading}: {cells[heading]}</small>" for heading in headings if cells[heading])

    details = "; ".join(filter(None, (cells["claim"], escape(verdict.source), escape(verdict.note))))
    return [
        f"{escape(verdict.says)}<br><small>{details}</small>",
        f"{cells['value']}<br><small>{cells['statistic']}</small>",
        cells["95% interval"] + small("p", "lower in"),
        f'<span class="{_TONES.get(verdict.verdict, "")}">{cells["verdict"]}</span>{small("source")}',
        f'{cells["our band"]}<br><small class="{"bad" if verdict.failed else ""}">{cells["status"]}</small>',
    ]


def _table(headings: list[str], rows: list[list[str]]) -> str:
    """The cells are HTML already."""
    head = "".join(f"<th>{heading}</th>" for heading in headings)
    body = "\n".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    return f'<div class="wide"><table><tr>{head}</tr>\n{body}</table></div>'
