"""A report as Markdown, as LaTeX tables, or as one self-contained web page."""

import base64
import io
import re
import warnings
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path

from paraloom_core.errors import file_error
from paraloom_core.files import write_text
from paraloom_core.reports.parts import Grid, Heading, Headline, Plot, Report
from paraloom_core.text.normalizing import clean_line

KINDS = (".html", ".md", ".tex")

_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    '"': r"\textquotedbl{}",
    "`": r"\textasciigrave{}",
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # After the end of a row, a bare [ or * would be read as that command's argument.
    "[": "{[}",
    "*": "{*}",
}
_LIGATURE = re.compile(r"([-',])(?=\1)")  # TeX would make a dash or a quotation mark of two
_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]<>|&$~]|(?<![^\W_])_|_(?![^\W_])|^[#+-](?= )")
_PROSE_CHARACTERS = 45  # a column with longer cells wraps
_PROSE_SHARE = 0.64  # of the line, for all such columns together
_ROWS_ON_A_PAGE = 35
_CHARACTERS_ON_A_PAGE = 3000
_SHRUNK = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"  # only if it is too wide
_PLOT_STYLE = {
    "svg.hashsalt": "paraloom",  # the same ids in every run
    "svg.fonttype": "none",  # the browser has fonts for every script, and matplotlib does not
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 11,
}


def write_report(path: Path, title: str, report: Report) -> None:
    """Write a report in the format that the file's extension names."""
    renderers = {".html": web_page, ".md": markdown, ".tex": latex}
    render = renderers.get(path.suffix.lower())
    if render is None:
        raise file_error(path, None, f"end the name in one of {', '.join(KINDS)} to set the format.")
    write_text(path, render(title, report))


def markdown(title: str, report: Report) -> str:
    blocks = [f"# {_escape_markdown(title)}"]
    for part in report:
        if isinstance(part, Heading):
            blocks.append(f"## {_escape_markdown(part.text)}")
        elif isinstance(part, Grid):
            blocks += [_escape_markdown(part.caption), _markdown_table(part)]
        elif isinstance(part, str):
            blocks.append(_escape_markdown(part))
    return "\n\n".join(block for block in blocks if block) + "\n"


def _markdown_table(grid: Grid) -> str:
    header = [_escape_markdown(cell) for cell in grid.header]
    rule = ["---:" if index in grid.figures else "---" for index in range(len(grid.header))]
    rows = _cells(grid, _escape_markdown, "**{}**")
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


def _cells(grid: Grid, escape: Callable[[str], str], bold: str) -> list[list[str]]:
    return [
        [bold.format(cell) if cell and index in grid.marked else cell for cell in map(escape, row)]
        for index, row in enumerate(grid.rows)
    ]


def _escape_markdown(text: str) -> str:
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", " ".join(text.split()))


def latex(title: str, report: Report) -> str:
    """Tables to paste into a paper. The prose comes along as comments."""
    blocks = [
        f"% {title}. The tables need \\usepackage{{booktabs,graphicx,longtable}}, and LuaLaTeX for other scripts."
    ]
    heading = title
    for part in report:
        if isinstance(part, Heading):
            heading = part.text
        elif isinstance(part, Grid):
            blocks.append(_latex_table(part, part.caption or heading))
        elif isinstance(part, str):
            blocks.append(f"% {' '.join(part.split())}")
    return "\n\n".join(blocks) + "\n"


def _latex_table(grid: Grid, caption: str) -> str:
    kinds = column_kinds(grid)
    prose_width = _PROSE_SHARE / max(kinds.count("prose"), 1)
    alignment = {"figure": "r", "name": "l", "prose": f"p{{{prose_width:.2f}\\linewidth}}"}
    header, rows = list(map(escape_latex, grid.header)), _cells(grid, escape_latex, r"\textbf{{{}}}")
    return latex_table("".join(alignment[kind] for kind in kinds), header, rows, escape_latex(caption))


def latex_table(columns: str, header: list[str], rows: list[list[str]], caption: str) -> str:
    """Set a table whose text is LaTeX already.

    Only one that may outgrow a page is a longtable, which a paper in two columns cannot hold.
    """
    head, *lines = (" & ".join(cells) + r" \\" for cells in (header, *rows))
    top = [r"\toprule", head, r"\midrule"]
    title = [rf"\caption{{{caption}}}"] if caption else []
    if len(lines) > _ROWS_ON_A_PAGE or sum(map(len, lines)) > _CHARACTERS_ON_A_PAGE:
        opening = [r"{\scriptsize\setlength{\tabcolsep}{3pt}", rf"\begin{{longtable}}{{{columns}}}"]
        opening += [*(line + r" \\" for line in title), *top, r"\endfirsthead", *top, r"\endhead"]
        closing = [r"\end{longtable}}"]
    else:
        opening = [r"\begin{table}", r"\centering\small", *title, rf"{_SHRUNK}{{\begin{{tabular}}{{{columns}}}", *top]
        closing = [r"\end{tabular}}", r"\end{table}"]
    return "\n".join([*opening, *lines, r"\bottomrule", *closing])


def escape_latex(text: str) -> str:
    return _LIGATURE.sub(r"\1\\kern0pt{}", clean_line(text).translate(str.maketrans(_LATEX)))


def column_kinds(grid: Grid) -> list[str]:
    """The kind of each column: "figure" is aligned right, "prose" wraps, and "name" does neither."""
    kinds = []
    for index in range(len(grid.header)):
        if index in grid.figures:
            kinds.append("figure")
        elif any(len(row[index]) > _PROSE_CHARACTERS for row in grid.rows):
            kinds.append("prose")
        else:
            kinds.append("name")
    return kinds


def web_page(title: str, report: Report) -> str:
    return _page_renderer()(title=title, report=report)


@cache
def _page_renderer() -> Callable[..., str]:
    import jinja2

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.tests.update(instance_of=isinstance)
    templates.globals.update(Heading=Heading, Headline=Headline, Plot=Plot)
    templates.filters.update(column_kinds=column_kinds, image_url=_image_url)
    return templates.get_template("report.html").render


def _image_url(plot: Plot) -> str:
    """A plot as a data URL. As an image, each keeps its ids and styles to itself and can be saved for a paper."""
    return f"data:image/svg+xml;base64,{base64.b64encode(plot_svg(plot)).decode()}"


@lru_cache(maxsize=16)  # a job shows each plot on its page, and in the report that it saves
def plot_svg(plot: Plot) -> bytes:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    svg = io.BytesIO()
    with rc_context(_PLOT_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(figsize=plot.inches, layout="constrained")
        plot.draw(figure.subplots())
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return svg.getvalue()
