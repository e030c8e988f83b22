"""Published terms by OEIS id: TERMS["A000105"][0] is the term for n = 1."""

from pathlib import Path

_LINES = Path(__file__).with_suffix(".txt").read_text().splitlines()
_ROWS = [line.split() for line in _LINES if not line.startswith("#")]
TERMS = {oeis_id: [int(term) for term in terms] for oeis_id, *terms in _ROWS}

# For each lattice, the sequences of its free, one-sided and fixed polyforms.
POLYFORMS = {
    "square": ("A000105", "A000988", "A001168"),
    "triangle": ("A000577", "A006534", "A001420"),
    "hex": ("A000228", "A006535", "A001207"),
    "cube": ("A038119", "A000162", "A001931"),
    "king": ("A030222", "A030233", "A006770"),
    "stick": ("A019988", "A151537", "A096267"),
    "trihexagonal": ("A343398", "A350739", "A378416"),
    "snub-square": ("A309159", None, "A378362"),
    "snub-hexagonal": ("A383908", None, None),
    "elongated-triangular": ("A345076", None, None),
    "rhombitrihexagonal": ("A344211", None, None),
    "truncated-hexagonal": ("A343406", None, None),
    "truncated-trihexagonal": ("A344213", None, "A379178"),
    "truncated-square": ("A343577", "A121197", "A379163"),
    "rhombille": ("A197459", "A197460", "A197461"),
    "cairo": ("A159866", "A151534", "A196991"),
    "floret": ("A197159", None, "A197160"),
    "prismatic": ("A197156", "A197157", "A197158"),
    "kite": ("A057786", "A151528", "A196992"),
    "triakis": ("A057784", "A151531", "A196993"),
    "kisrhombille": ("A197462", "A197463", "A197464"),
    "tetrakis": ("A197465", "A197466", "A197467"),
    "fcc": ("A038173", "A038172", "A039742"),
    "bcc": ("A038171", "A038170", "A039741"),
    "bcc14": ("A038181", "A038180", "A038386"),
    "diamond": ("A038169", "A038168", "A039740"),
    "tetoct": ("A343909", None, None),
    "hypercube": ("A068870", "A255487", "A151830"),
}
