"""Counting and sampling, as shared by all families. See docs/internals/execution.md.

family.py        `Family`, the base class with `count`, `members` and `sample`
engines.py       `CountRequest`, `Engine`, and the selection of an engine
terms.py         a count as a linear combination of the sums of tasks
driver.py        `CountDriver`, which runs a count, and optionally a verification run
count_state.py   `CountState`: the partial sums and the pending units
tables.py        `CountTable`, the result
sampling.py      seeds, rejection sampling and reservoir sampling
checkpoint/      saves, resumes and merges counts
exchange/        shares sharded tasks among parts through a directory
"""
