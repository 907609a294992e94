"""TeX, Markdown and code as HTML that needs no network and no script."""

import re
from collections.abc import Callable, Mapping

from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

_FORMULA = re.compile(r"(\$\$.+?\$\$|\$.+?\$)", re.DOTALL)
# Where the converter's MathML is set otherwise than TeX would: a pattern, and what replaces it.
_AS_IN_TEX = {
    r"<mi>([Α-Ω])</mi>": r'<mi mathvariant="normal">\1</mi>',  # Greek capitals are upright
    r"<mo[^>]*>([/⊤])</mo>": r'<mi mathvariant="normal">\1</mi>',  # no space around these
    r'<mo[^>]*stretchy="false">([|‖])</mo>': r'<mi mathvariant="normal">\1</mi>',
    r"<mo>\*</mo>": "<mo>∗</mo>",  # the keyboard's is raised already
    r"<mrow><mo>,</mo></mrow>": "<mtext>,</mtext>",  # as in 1{,}000
    r"([(\[,=≈≤≥]</mo>)<mo>−": r'\1<mo form="prefix">−',
    r"<mi>(log|sin|cos|exp)</mi>(?=<m[in]>)": r'<mo lspace="0.17em" rspace="0.17em">\1</mo>',
}


def typeset(text: str) -> Markup:
    """Plain text, with TeX between dollar signs, as HTML."""

    def formula(tex: str, block: bool) -> str:
        mathml = _mathml(tex, {"display_mode": block})
        return f'<span class="math {"block" if block else "inline"}">{mathml}</span>'

    return _with_punctuation(_convert(text, escape, formula))


def for_github(text: str) -> str:
    """The same text as Markdown, with the delimiters in which GitHub leaves TeX alone."""

    def formula(tex: str, block: bool) -> str:
        tex = tex.replace(r"\|", r"\Vert ")  # a table would take it for an escaped bar
        return f"\n\n```math\n{tex}\n```\n\n" if block else f"$`{tex}`$"

    return _convert(text, lambda words: re.sub(r"[\\`*_\[\]<>|]", r"\\\g<0>", words), formula)


def markdown(text: str) -> Markup:
    return _with_punctuation(_MARKDOWN.render(text))


def python(code: str) -> Markup:
    return Markup(highlight(code, PythonLexer(), HtmlFormatter(noclasses=True)))


def _convert(text: str, words: Callable[[str], str], formula: Callable[[str, bool], str]) -> str:
    parts = _FORMULA.split(text)  # words and formulas, by turns
    return "".join(
        formula(part.strip("$ \n"), part.startswith("$$")) if position % 2 else words(part)
        for position, part in enumerate(parts)
    )


def _with_punctuation(html: str) -> Markup:
    """Take what follows a formula into its box, or a line could start with a comma."""
    return Markup(re.sub(r"</math></span>([,.;:)]+)", r"</math>\1</span>", html))


def _mathml(tex: str, options: Mapping[str, bool]) -> str:
    mathml = convert(tex, display="block" if options["display_mode"] else "inline")
    # Symbols come as character references, and so does markup such as <, which stays escaped.
    mathml = re.sub(r"&#x(\w+);", lambda code: str(escape(chr(int(code[1], 16)))), mathml)
    for pattern, replacement in _AS_IN_TEX.items():
        mathml = re.sub(pattern, replacement, mathml)
    return mathml


_MARKDOWN = (
    MarkdownIt("commonmark", {"html": False})
    .enable("table")
    .use(dollarmath_plugin, renderer=_mathml, double_inline=True)
)
