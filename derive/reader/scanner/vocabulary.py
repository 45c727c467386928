"""What the standard LaTeX commands and environments do to prose."""

from derive.reader.scanner.macros import commands

HEADINGS = {
    "\\part": 0,
    "\\chapter": 1,
    "\\section": 2,
    "\\subsection": 3,
    "\\subsubsection": 4,
    "\\paragraph": 5,
    "\\subparagraph": 6,
}
EMPHASIS = commands("textbf textit emph textsc textsl underline")
FONTS = commands("bf it em sc sl bfseries itshape scshape slshape")
REFERENCES = commands(
    "ref eqref cref Cref autoref pageref nameref vref cite citep citet citealp citeauthor "
    "parencite textcite autocite footcite"
)
ASIDES = commands("footnote footnotetext marginpar marginnote sidenote caption")
VERBATIM = commands("verb lstinline url href path")
ACCENTS = {
    "\\" + command: mark
    for command, mark in zip(
        "`'^~=u.\"rHvc",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        strict=True,
    )
}
WORDS = (
    dict.fromkeys(commands("\\ , ; : quad qquad newline linebreak enspace space") | {"\\ "}, " ")
    | dict.fromkeys(commands("- / ! ) ]"), "")
    | dict.fromkeys(commands("dots ldots textellipsis"), "…")
    | {"\\ss": "ß", "\\o": "ø", "\\oe": "œ", "\\ae": "æ", "\\l": "ł", "\\i": "i", "\\S": "§"}
    | {"\\og": "«", "\\fg": "»", "\\textendash": "–", "\\textemdash": "—"}
)
# With the number of arguments that go with each.
SILENT = (
    dict.fromkeys(
        FONTS
        | commands(
            "rm sf tt rmfamily sffamily ttfamily upshape normalfont mdseries selectfont centering "
            "raggedright raggedleft maketitle tableofcontents newpage clearpage cleardoublepage "
            "pagebreak nopagebreak vfill indent hline toprule midrule bottomrule hrule appendix "
            "frontmatter mainmatter backmatter printbibliography printindex pause sloppy null "
            "leanok mathlibok notready titlepage expandafter"
        ),
        0,
    )
    | dict.fromkeys(
        commands(
            "includegraphics includepdf title author date thanks bibliography bibliographystyle "
            "pagestyle thispagestyle theoremstyle hypersetup tikzset usetikzlibrary nocite cline "
            "hyperref hyperlink hypertarget todo lean uses proves glossary newcounter newlength "
            "selectlanguage lstinputlisting graphicspath markright pagenumbering geometry sout xout"
        ),
        1,
    )
    | dict.fromkeys(commands("numberwithin markboth multicolumn resizebox fontsize"), 2)
    | dict.fromkeys(commands("definecolor addcontentsline"), 3)
)
SKIPPED = frozenset(
    [
        "verbatim",
        "Verbatim",
        "lstlisting",
        "minted",
        "alltt",
        "comment",
        "tikzpicture",
        "tikzcd",
        "pspicture",
        "picture",
        "asy",
        "asydef",
        "pgfpicture",
        "circuitikz",
        "forest",
        "algorithmic",
        "filecontents",
        "thebibliography",
        "pycode",
        "sagesilent",
        "sageblock",
    ]
)
LISTS = frozenset(
    ["itemize", "enumerate", "description", "compactitem", "compactenum", "inparaenum"]
)
LAYOUTS = (
    dict.fromkeys([*LISTS, "figure", "figure*", "table", "table*", "frame", "algorithm"], 0)
    | dict.fromkeys(["tcolorbox", "mdframed"], 0)
    | dict.fromkeys(["tabular", "longtable", "minipage", "multicols", "spacing", "subfigure"], 1)
    | dict.fromkeys(["tabularx", "wrapfigure", "list"], 2)
)
