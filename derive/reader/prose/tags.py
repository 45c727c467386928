"""Classes of the meanings that the language files give to words."""


def tag_set(names: str) -> set[str]:
    return set(names.split())


ASSUMING = {"let", "assume", "define", "choose", "wlog", "case", "where"}
CHANCES = {"chance", "chance_of", "chance_above", "chance_at_most", "chance_except"}
BINDING = {"all", "for", "if", "on_event", "exists", *CHANCES}
CLAIMING = {"then", "thus", "have", "since", "implies", "iff"}
PAUSES = {"comma", "semicolon", "colon"}
SILENT = {"filler", "we", "now", "further", "throughout", "that", "article", "each", "likelihood"}
SILENT |= tag_set("its things absurd all_cases withdrawn if_not even_if partly altered generally")
SILENT |= {"loosely"}
LAWS = {"bernoulli", "rademacher", "binomial", "geometric", "poisson", "uniform", "exponential"}
LAWS |= {"normal"}
NOUNS = {"variable", "real", "integer", "event", "function", "class", "element", "sequence"}
NOUNS |= {"unsupported", "complex", "neutral", "partition", "space", "gloss"}
ADJECTIVES = LAWS | tag_set(
    """positive negative nonnegative nonpositive nonzero nonempty finite even odd distinct
    random independent pairwise identical uncorrelated disjoint bounded integrable
    square_integrable centred unit_variance symmetric subgaussian convex concave increasing
    decreasing nondecreasing nonincreasing strictly_increasing strictly_decreasing
    continuous differentiable discrete"""
)
# "The mean of X" defines its subject, where "with mean μ" describes it.
FEATURES = {"mean", "variance", "deviation", "density", "mass", "cdf", "mgf", "average", "sum"}
FUNCTIONS = {"mass", "cdf", "mgf"}
SIGNS = {"positive", "negative", "nonnegative", "nonpositive", "nonzero"}
