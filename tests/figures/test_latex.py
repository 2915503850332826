"""A table compiles with pdfLaTeX and booktabs alone, whatever its text."""

import shutil
import subprocess
import unicodedata

import pytest

from rlstruct.figures.latex import latex_text
from rlstruct.figures.tables import latex_table

# Latin, Greek and Cyrillic; punctuation, arrows and operators; then some of every other kind.
BLOCKS = [(0, 0x530), (0x1D00, 0x2400), (0x25A0, 0x2800), (0x2A00, 0x2B00), (0x1D400, 0x1D800)]
CHARACTERS = [chr(code) for block in BLOCKS for code in range(*block)] + [chr(c) for c in range(0x530, 0x20000, 97)]


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("ϵ∞≈∝‖Α", r"$\epsilon$$\infty$$\approx$$\propto$$\Vert$$\mathrm{A}$"),
        ("Erdős, π̂", r"Erd\H{o}s, $\hat{\pi}$"),
        ("10⁻³ 𝒪", r"10$^{-}$$^{3}$ $\mathcal{O}$"),
        ("1½", r"1$\frac{1}{2}$"),
        ("*a --b\n\nc", "{*}a -{}-b  c"),
        ("Д", r"{\font\rlglyph=wncyr10 at 1em\rlglyph\char68}"),
    ],
)
def test_text(text, latex):
    assert latex_text(text) == latex


def test_a_character_with_no_glyph_is_shown_by_its_code():
    with pytest.warns(UserWarning, match="shows their codes"):
        assert latex_text("a中") == "a{[}U+4E2D]"


@pytest.mark.filterwarnings("ignore:pdfLaTeX")
def test_no_character_is_dropped():
    assert [c for c in CHARACTERS if not latex_text(c).strip() and not c.isspace()] == []


def test_a_row_for_each_x(run):
    folder = run("average_reward", "algo=plug_in", "budget=10000001,10000002", "seeds=2").attrs["folder"]
    rows = (folder / "average_reward.tex").read_text(encoding="utf-8").splitlines()
    assert {row.split(" & ")[0] for row in rows} >= {"10000001", "10000002"}


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.filterwarnings("ignore:pdfLaTeX")
def test_every_character_compiles(tmp_path):
    marked = [base + c for c in CHARACTERS if unicodedata.combining(c) for base in "Qπя$ą²"]
    cells = [*CHARACTERS, *marked, r"\input{x}", "^^5c", "[1pt]"]
    tables = [latex_table(["a"], [[cell] for cell in cells[i : i + 50]], "ϵ") for i in range(0, len(cells), 50)]
    document = r"\documentclass{article}\usepackage{booktabs}\tracinglostchars=3\begin{document}"
    (tmp_path / "all.tex").write_text("\n\n".join([document, *tables, r"\end{document}"]), encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", "-draftmode", "all.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="latin-1", timeout=300)
    assert done.returncode == 0, done.stdout[-1000:]
