"""A report as a whole LaTeX document, with text in any script."""

import re
from collections.abc import Mapping
from unicodedata import bidirectional

import regex
from fontTools import unicodedata as scripts
from icu4py.breakers import LineBreaker
from icu4py.locale import Locale

from paraloom_core.reports.parts import Grid, Heading, Report
from paraloom_core.reports.rendering import column_kinds, escape_latex, latex_table

_IN_MAIN_FONT = {"Latn", "Grek", "Cyrl", "Zyyy", "Zinh", "Zzzz"}  # the last three belong to no one script
_CJK = {"Hani": "SC", "Bopo": "TC", "Hira": "JP", "Kana": "JP", "Hang": "KR"}
_SYMBOL_FONTS = ["Noto Sans Symbols", "Noto Sans Symbols2", "Noto Sans Math", "DejaVu Sans", "Noto Color Emoji"]
_BEYOND_PDFLATEX = re.compile("[^ -~¡-ĥĨ-ķĹ-ľŁ-ňŊ-ťŨ-žȘ-ț–—‘’‚“”„†‡•…‰‹›€™]")
_SYMBOL = regex.compile(r"(?=[^\0-\u20cf])\p{Script=Common}")
_UNSPACED = regex.compile(r"[\p{Line_Break=SA}\p{Line_Break=ID}\p{Tibetan}]")
_LONG_WORD = regex.compile(r"\X{1,12}")
_LONGEST_WORD = 30  # characters that must fit a narrow column
_WIDEST_ROW = 95  # characters, beyond which the columns of text wrap
_PADDING, _NARROW_COLUMN, _WIDEST_CLAIM = 2, 16, 60  # characters
_GAP_SHARE, _LEAST_SHARE = 0.02, 0.1  # of the line: between two columns, and for one that wraps

_PREAMBLE = r"""\documentclass[a4paper]{article}
\usepackage[margin=2.4cm]{geometry}
\usepackage{array,booktabs,float,graphicx,longtable,url}
\usepackage[round]{natbib}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.5em}
\setlength{\LTcapwidth}{\linewidth}
\setlength{\belowcaptionskip}{0.5em}
\floatplacement{table}{H}
\sloppy"""
_ANY_ENGINE = r"""\usepackage{iftex}
\ifPDFTeX\usepackage[T1]{fontenc}\usepackage{lmodern}\else\usepackage{fontspec}\fi"""
_LUALATEX = r"""\usepackage{iftex}
\RequireLuaTeX
\usepackage{fontspec}
\usepackage[english,bidi=basic]{babel}
\babelprovide[import=ar]{righttoleft}
\tracinglostchars=2
%% A character that the main font lacks is taken from the first of these that is installed and has it.
\directlua{fallbacks = {}}
\newcommand{\fallback}[2]{\IfFontExistsTF{#1}{\directlua{table.insert(fallbacks, "#1:mode=harf;#2")}}{}}
%s
\directlua{luaotfload.add_fallback("scripts", fallbacks)}
\IfFontExistsTF{Noto Serif}{\def\mainfont{Noto Serif}}{\def\mainfont{Latin Modern Roman}}
\setmainfont{\mainfont}[Renderer=HarfBuzz,RawFeature={fallback=scripts}]"""


def latex_document(title: str, report: Report, citations: Mapping[str, str], bibliography: str) -> str:
    """Write a report as a LaTeX document.

    `citations` has the key of each work by the words that cite it, such as "(Fleiss, 1971)". `bibliography` is the text
    of references.bib, which must lie beside the document.
    """
    blocks = [rf"\section*{{\LARGE {_text(title)}}}"]
    for part in report:
        if isinstance(part, Heading):
            blocks.append(rf"\section*{{{_text(part.text)}}}")
        elif isinstance(part, Grid):
            blocks.append(_table(part))
        elif isinstance(part, str) and part:
            paragraph = _text(part)
            for words, key in citations.items():
                paragraph = paragraph.replace(_text(words), rf"\citep{{{key}}}")
            blocks.append(paragraph)
    blocks.append("\\nocite{*}\n\\bibliographystyle{plainnat}\n\\bibliography{references}")
    body = "\n\n".join(blocks)
    engine, fonts = _fonts(body + bibliography)
    opening = f"% !TeX program = {engine}\n% Run {engine}, then bibtex, then {engine} twice."
    return f"{opening}\n{_PREAMBLE}\n{fonts}\n\\begin{{document}}\n\n{body}\n\n\\end{{document}}\n"


def _fonts(text: str) -> tuple[str, str]:
    """The program that can set this text, and the lines that load its fonts."""
    if not _BEYOND_PDFLATEX.search(text.replace("\n", " ")):
        return "pdflatex", _ANY_ENGINE
    used = set(map(scripts.script, set(text))) - _IN_MAIN_FONT
    lines = []
    for script in sorted(used, key=lambda script: (script == "Hani", script)):  # kanji in the kana's font
        name = f"CJK {_CJK[script]}" if script in _CJK else scripts.script_name(script)
        tag = scripts.ot_tags_from_script(script)[0].strip()
        families = ["Naskh", "Sans"] if script == "Arab" else ["Serif", "Sans"]
        lines += [rf"\fallback{{Noto {family} {name}}}{{script={tag}}}" for family in families]
    if _SYMBOL.search(text):  # looking for a font that is not installed is slow
        lines += [rf"\fallback{{{font}}}{{}}" for font in _SYMBOL_FONTS]
    return "lualatex", _LUALATEX % "\n".join(lines)


def _text(text: str) -> str:
    """Escape text for LaTeX, and mark where a line may break. TeX itself breaks lines only at spaces."""
    words = (r"\allowbreak{}".join(map(escape_latex, _pieces(word))) for word in text.split())
    return " ".join(words)


def _pieces(word: str) -> list[str]:
    """Cut a word where a line may break."""
    if _UNSPACED.search(word):
        return list(LineBreaker(word, Locale("und")))
    return list(_LONG_WORD.findall(word)) if len(word) > _LONGEST_WORD else [word]


def _table(grid: Grid) -> str:
    widths = _wrapped_widths(grid)
    columns = "".join(_column_type(widths.get(index), index in grid.figures) for index in range(len(grid.header)))
    header, *rows = (
        [_cell(cell, index in widths) for index, cell in enumerate(cells)] for cells in (grid.header, *grid.rows)
    )
    return latex_table(columns, header, rows, _text(grid.caption))


def _column_type(width: float | None, holds_figures: bool) -> str:
    if width is not None:
        return rf">{{\raggedright\arraybackslash}}p{{{width:.2f}\linewidth}}"
    return "r" if holds_figures else "l"


def _wrapped_widths(grid: Grid) -> dict[int, float]:
    """For each column that must wrap, its share of the line."""
    longest = [max(map(len, column)) + _PADDING for column in zip(grid.header, *grid.rows, strict=True)]
    kinds = column_kinds(grid)
    wrapping = [index for index, kind in enumerate(kinds) if kind == "prose"]
    if sum(longest) > _WIDEST_ROW:
        wrapping = [index for index, kind in enumerate(kinds) if kind != "figure" and longest[index] > _NARROW_COLUMN]
    room = 1 - sum(size for index, size in enumerate(longest) if index not in wrapping) / _WIDEST_ROW
    claims = {index: min(longest[index], _WIDEST_CLAIM) for index in wrapping}
    return {
        index: max(room * claim / sum(claims.values()) - _GAP_SHARE, _LEAST_SHARE) for index, claim in claims.items()
    }


def _cell(text: str, wraps: bool) -> str:
    """A cell's text as LaTeX, in the direction of its first letter."""
    directions = (kind for kind in map(bidirectional, text) if kind in ("L", "R", "AL"))
    if next(directions, "L") == "L":
        return _text(text)
    if wraps:
        return rf"\leavevmode\begin{{otherlanguage}}{{righttoleft}}{_text(text)}\end{{otherlanguage}}"
    return rf"\foreignlanguage{{righttoleft}}{{{_text(text)}}}"
