"""Hypothesis strategies for groups, as lists of generators, and for contents."""

from hypothesis import strategies as st


@st.composite
def small_groups(draw, max_sites=6):
    """Often trivial or intransitive: every generator preserves both sides of a split."""
    site_count = draw(st.integers(1, max_sites))
    split = draw(st.integers(0, site_count - 1))
    halves = st.tuples(st.permutations(range(split)), st.permutations(range(split, site_count)))
    generators = [(*a, *b) for a, b in draw(st.lists(halves, max_size=3))]
    return generators or [tuple(range(site_count))]


@st.composite
def wide_groups(draw):
    """A small group acting on shuffled copies of its sites, which exceed the 32 bits of a mask."""
    generators = draw(small_groups(max_sites=4))
    size = len(generators[0])
    copies = 33 // size + 1
    site_count = size * copies
    replicated = [
        [i - i % size + generator[i % size] for i in range(site_count)] for generator in generators
    ]
    if draw(st.booleans()):
        replicated.append(
            [(i + size) % site_count if copies < 12 else i for i in range(site_count)]
        )
    relabeling = draw(st.permutations(range(site_count)))
    return [
        tuple(relabeling[generator[relabeling.index(i)]] for i in range(site_count))
        for generator in replicated
    ]


def contents(site_count, max_colors=4):
    boundaries = st.lists(st.integers(0, site_count), max_size=max_colors - 1).map(sorted)
    return boundaries.map(
        lambda ends: [b - a for a, b in zip([0, *ends], [*ends, site_count], strict=True)]
    )
