"""The spellings of signs, letters and words. Each synonym has one canonical form."""


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def synonyms(table: dict[str, str], separator: str | None = None) -> dict[str, str]:
    return {other: usual for usual, others in table.items() for other in others.split(separator)}


DOTS, MID, ROW, COMPLEMENT = r"\dots", r"\mid", "\\\\", r"\complement"
IMPLIES, IMPLIED, IFF = r"\implies", r"\impliedby", r"\iff"
AND, OR, FORALL, EXISTS = r"\land", r"\lor", r"\forall", r"\exists"

SYNONYMS = synonyms(
    {
        r"\le": r"\leq \leqslant \leqq \eqslantless ≤ ⩽ ≦",
        r"\ge": r"\geq \geqslant \geqq \eqslantgtr ≥ ⩾ ≧",
        "<": r"\lt \lneq \lneqq ＜",
        ">": r"\gt \gneq \gneqq ＞",
        "=": "＝",
        r"\ne": r"\neq ≠",
        r"\nleq": r"\nleqslant ≰",
        r"\ngeq": r"\ngeqslant ≱",
        ":=": r"\coloneqq \coloneq \colonequals \triangleq \doteq \defeq \eqdef ≔ ≜ ≝",
        "=:": r"\eqqcolon \eqcolon ≕",
        r"\approx": r"\simeq \approxeq \thickapprox \cong ≈ ≃ ≅",
        r"\equiv": "≡",
        r"\sim": r"\thicksim ∼",
        r"\ll": "≪",
        r"\gg": "≫",
        r"\lesssim": r"\lessapprox ≲",
        r"\gtrsim": r"\gtrapprox ≳",
        r"\propto": "∝",
        r"\in": "∈ ∊",
        r"\notin": "∉",
        r"\subseteq": r"\subset \subseteqq ⊆ ⊂",
        r"\supseteq": r"\supset \supseteqq ⊇ ⊃",
        r"\to": r"\rightarrow \longrightarrow \rarr → ⟶",
        r"\uparrow": r"\nearrow ↑ ↗",
        r"\downarrow": r"\searrow ↓ ↘",
        r"\rightsquigarrow": r"\leadsto ⇝",
        r"\mapsto": r"\longmapsto ↦",
        r"\perp": r"\bot \indep \Perp \upmodels ⊥ ⟂ ⫫",
        IMPLIES: r"\Rightarrow \Longrightarrow ⇒ ⟹",
        IMPLIED: r"\Leftarrow \Longleftarrow ⇐ ⟸",
        IFF: r"\leftrightarrow \longleftrightarrow ↔ \Leftrightarrow \Longleftrightarrow ⇔ ⟺",
        AND: r"\wedge \& ∧",
        OR: r"\vee ∨",
        r"\neg": r"\lnot ¬",
        FORALL: "∀",
        EXISTS: r"\exist ∃",
        r"\cup": r"\sqcup \uplus ∪",
        r"\cap": "∩",
        r"\setminus": r"\backslash \smallsetminus ∖",
        r"\triangle": r"\bigtriangleup \vartriangle △",
        r"\bigcup": r"\bigsqcup \biguplus \bigvee ⋃",
        r"\bigcap": r"\bigwedge ⋂",
        r"\emptyset": r"\varnothing \empty ∅",
        r"\sum": "∑",
        r"\prod": "∏",
        r"\int": r"\intop ∫",
        r"\infty": r"\infin ∞",
        r"\partial": "∂",
        r"\sqrt": r"√ \surd",
        r"\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac",
        r"\binom": r"\dbinom \tbinom",
        r"\cdot": r"\cdotp \centerdot \bullet · ⋅ ∙ •",
        r"\times": "×",
        r"\pm": "±",
        "*": r"\ast \star ∗ ⋆",
        "/": r"\div \slash ÷ ∕ ⁄",
        "-": "− – — ‐ ‑ －",
        "+": "＋",
        ",": "， 、",
        ".": "。 ．",
        ";": "；",
        ":": r"\colon ：",
        "'": "′ ’",
        r"\%": "% ％",
        DOTS: r"\ldots \cdots \dotsc \dotsb \dotsm \dotso \dotsi \hdots \mathellipsis … ⋯",
        "(": r"\lparen （",
        ")": r"\rparen ）",
        "[": r"\lbrack",
        "]": r"\rbrack",
        r"\{": r"\lbrace",
        r"\}": r"\rbrace",
        "|": r"\vert",
        MID: "∣",
        r"\|": r"\Vert \lVert \rVert \parallel ‖ ∥",
        r"\lfloor": "⌊",
        r"\rfloor": "⌋",
        r"\lceil": "⌈",
        r"\rceil": "⌉",
        r"\langle": "⟨",
        r"\rangle": "⟩",
        r"\top": r"\intercal ⊤",
        ROW: r"\cr \newline",
        r"\epsilon": r"\varepsilon ϵ",
        r"\phi": r"\varphi ϕ",
        r"\theta": r"\vartheta ϑ",
        r"\rho": r"\varrho",
        r"\kappa": r"\varkappa",
        r"\mu": "µ",
        r"\ell": "ℓ",
        r"\Omega": r"\varOmega",
        r"\Phi": r"\varPhi",
        r"\Delta": r"\varDelta ∆",
        r"\Gamma": r"\varGamma",
        r"\hat": r"\widehat",
        r"\bar": r"\overline \widebar",
        r"\tilde": r"\widetilde",
        r"\overset": r"\stackrel",
        r"\mathbb": r"\mathbbm \mathds \Bbb \mathbbold \bbold \vmathbb",
        r"\mathcal": r"\mathscr \EuScript",
        r"\mathbf": r"\boldsymbol \bm \pmb \bold \mathbold \symbf",
        r"\mathrm": r"\mathsf \mathit \mathtt \mathup \operatorname \operatornamewithlimits",
        r"\text": r"\textrm \textit \textbf \textsf \texttt \textsc \textup \textnormal \mbox \hbox"
        r" \emph \textsl",
        r"\intertext": r"\shortintertext",
    }
)

GREEK = words(
    r"\alpha \beta \gamma \delta \epsilon \zeta \eta \theta \iota \kappa \lambda \mu \nu \xi \pi"
    r" \rho \sigma \tau \upsilon \phi \chi \psi \omega \varsigma \varpi \ell \imath \jmath \hbar"
    r" \Gamma \Delta \Theta \Lambda \Xi \Pi \Sigma \Upsilon \Phi \Psi \Omega"
)
ACCENTS = words(r"\hat \bar \tilde \check \breve \dot \ddot \vec \underline \mathring")
FONTS = words(r"\mathbb \mathcal \mathbf \mathrm \mathfrak")
FONT_SWITCHES = synonyms({r"\mathrm": r"\rm \it \sf \tt", r"\mathbf": r"\bf", r"\mathcal": r"\cal"})
WRAPPERS = words(
    r"\mathop \mathrel \mathbin \mathord \mathopen \mathclose \mathinner \mathpunct \boxed \smash"
    r" \mathclap \mathllap \mathrlap \lefteqn \shoveleft \shoveright \cancel \bcancel \xcancel"
    r" \mathnormal \substack \fbox"
)
SIZES = frozenset(
    size + side for size in words(r"\big \Big \bigg \Bigg") for side in ("", "l", "r", "m")
) | words(r"\left \right \middle")
IGNORED = words(
    r"\! \displaystyle \textstyle \scriptstyle \scriptscriptstyle \limits \nolimits \allowbreak"
    r" \nobreak \notag \nonumber \qedhere \qed \relax \mathstrut \strut \small \footnotesize \tiny"
    r" \scriptsize \large \Large \normalsize \negthinspace \negmedspace \displaybreak \hline \/"
    r" \blacksquare \square \Box \checkmark \protect \xspace \boldmath \therefore $"
    r" \$ £ € \pounds \euro"
)

# The width of white space: a space that is only typed, a thin one, and one that parts statements.
TYPED, THIN, WIDE = 1, 2, 8
SPACES = (
    dict.fromkeys([*words(r"\, \: \; \> \thinspace \medspace \space"), "\\ ", "\\\n", "\\"], THIN)
    | dict.fromkeys(words(r"\enspace \enskip"), WIDE // 2)
    | dict.fromkeys(words(r"\quad \qquad \hfill"), WIDE)
)

ARROWS = words(r"\to \uparrow \downarrow \rightsquigarrow")
ORDERS = words(r"< \le > \ge")
ASYMPTOTIC = words(r"\ll \gg \lesssim \gtrsim \asymp \propto")
RELATIONS = (
    words(r"= := =: \equiv \ne \approx \sim \in \notin \subseteq \supseteq \subsetneq \perp")
    | words(r"\nleq \ngeq \nless \ngtr \nrightarrow \preceq \succeq \prec \succ \gets \leftarrow")
    | ARROWS
    | ORDERS
    | ASYMPTOTIC
)
IMPLICATIONS = frozenset([IMPLIES, IMPLIED, IFF])
LINKS = RELATIONS | IMPLICATIONS
QUANTIFIERS = frozenset([FORALL, EXISTS])
NEGATIONS = {"=": r"\ne", r"\in": r"\notin", r"\le": r"\nleq", r"\ge": r"\ngeq"} | {
    "<": r"\nless",
    ">": r"\ngtr",
    r"\to": r"\nrightarrow",
}
TIMES = words(r"\cdot \times *")
SIGNS = words(r"+ - \pm \mp")
SET_OPERATIONS = words(r"\cup \cap \setminus \triangle \land \lor")
OPERATIONS = SIGNS | TIMES | SET_OPERATIONS | {"/"}
OF_SETS = words(r"\cup \cap \setminus \bigcup \bigcap \emptyset")
OUT_OF_SCOPE = words(r"\circ \oplus \mod \bmod \pmod \# \iint \iiint \oint \mapsto \partial")
BRACKETS = words(r"( [ \{ {")
COMPLEMENTS = words(r"c C \complement \text{c} \text{C} \mathcal{C}")
TRANSPOSES = words(r"\top \text{T} \dagger")
EVALUATED = r"\rvert"  # a bar with limits, which pairs with no other
BINDERS = words(r"\sum \prod \bigcup \bigcap \int max min sup inf lim limsup liminf argmin argmax")

AWAITING = LINKS | OPERATIONS | BINDERS | {",", ":"}  # what needs something after it
KNOWN_SIGNS = (
    AWAITING
    | OUT_OF_SCOPE
    | QUANTIFIERS
    | set(SYNONYMS.values())
    | words(r"; . ! & \\ \nabla \otimes \odot \dagger \complement \rvert \lvert \ni \vdots \ddots")
)
NO_SUCH_COMMAND = "this command is not known, and no macro defines it"
NO_ASYMPTOTICS = "asymptotic notation is not supported"
STACKED = "stacked"  # the note of a sign whose scripts are set over and under it
REFERENCE = "(REF)"

EXPECTATION, PROBABILITY, INDICATOR = "expectation", "probability", "indicator"
# Letters in a font that are operators whatever the text declares.
OPERATOR_LETTERS = synonyms(
    {
        EXPECTATION: r"\mathbb{E} \mathbf{E} \mathrm{E} \mathbb{M} \mathrm{IE}",
        PROBABILITY: r"\mathbb{P} \mathbf{P} \mathrm{P} \mathrm{IP}",
        "Var": r"\mathbb{V} \mathbb{D}",
        INDICATOR: r"\mathbb{1} \mathbf{1} \mathrm{1} \mathbb{I} \mathbf{I} \mathrm{I}",
    }
)
OPERATOR_NAMES = {
    name: name
    for name in words(
        "exp log ln lg sin cos tan cot sec csc arcsin arccos arctan sinh cosh tanh coth erf erfc"
        " sech csch arsinh artanh abs sqrt floor ceil plim"
        " max min sup inf lim limsup liminf argmin argmax Var Cov Corr sgn logit sd det tr"
    )
} | synonyms(
    {
        EXPECTATION: "Ex",
        PROBABILITY: "Pr Prob prob Pb",
        INDICATOR: "Ind ind",
        "Var": "var VAR Varianz",
        "Cov": "cov COV Kov",
        "Corr": "corr Cor",
        "sd": "SD Std std",
        "sin": "sen",
        "tan": "tg",
        "arctan": "arctg",
        "sinh": "sh",
        "cosh": "ch",
        "arsinh": "arcsinh asinh",
        "artanh": "arctanh atanh",
        "sgn": "sign",
        "tr": "Tr trace",
        "max": "máx",
        "min": "mín",
        "lim": "lím",
        "limsup": "varlimsup",
        "liminf": "varliminf",
    }
)
# Without a backslash, two letters are a product unless they are one of these.
SHORT_WORDS = words("ln Pr KL SD Tr")
BARE_NAMES = words("err MSE mse Bin Ber Poi Exp Geo VC KL TV Unif Bern Pois Geom RSS ESS TSS")
BARE_NAMES |= words("OPT ALG")

SCALES = {"thousand": "3", "million": "6", "billion": "9", "trillion": "12"}
# Words that are typed in a formula with no command around them.
PLAIN_WORDS = words("by if as or for and all since because where with then when from using")

OTHERWISE, IF, AS, OFTEN, EVENTUALLY = "otherwise", "if", "as", "infinitely often", "eventually"
STATEMENT_SIGNS = LINKS | QUANTIFIERS | {OFTEN, EVENTUALLY}
# Words in a formula that stand for a sign. They are compared in lower case, without punctuation.
PHRASES = synonyms(
    {
        AND: "and|but|und|et|e|y|и|且|并且|和",
        OR: "or|oder|ou|o|или|或|或者",
        r"\neg": "not",
        FORALL: "for all|for every|for each|for any|and all|für alle|pour tout|pour tous|per ogni"
        "|para todo|para cada|для всех|для любого|对任意|对所有|对于任意",
        EXISTS: "for some|there exists|there is|exists|for at least one|there is some|il existe"
        "|esiste|existe|существует|存在",
        ":": "such that|st|tel que|tale che|tal que|使得",
        IF: "if|for|when|whenever|where|with|provided|provided that|falls|wenn|für|mit|si|pour|où"
        "|avec|se|per|dove|con|para|donde|если|при|где|若|当|如果|其中",
        OTHERWISE: "otherwise|else|if not|elsewhere|ow|o/w|sonst|sinon|altrimenti|en otro caso"
        "|иначе|其他|否则|其它",
        OFTEN: "infinitely often|io|i.s.|for infinitely many n|infiniment souvent|unendlich oft",
        EVENTUALLY: "eventually|ev|for all but finitely many n|for all large n",
        AS: "as|quand|lorsque|quando|cuando",
        IFF: "iff|if and only if",
        IMPLIES: "implies",
    },
    "|",
)


def phrase_key(text: str) -> str:
    """Abbreviations keep their stops where they would be other words without them."""
    key = " ".join(text.lower().strip(" ,:;，").split())
    return key if key.rstrip(".") in ("a.s", "i.s") else key.replace(".", "")
