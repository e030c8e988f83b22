"""`polyzoo judge`"""

import click

import polyzoo as pz
from polyzoo.cli import options


@click.command("judge")
@click.argument(
    "problem", metavar="PROBLEM", type=click.Choice(["islands", "animals", "diceoids"], False)
)
def solve_judge_problem(problem: str) -> None:
    """Solve a judge problem, from standard input.

    See docs/guide/judges.md.

    \b
    PROBLEM is one of these, and its input is:
      islands   Polish Olympiad in Informatics, "Wyspy na trójkątnej sieci"
                the number of queries, then `K code` or `N n` for each
      animals   UVa 1602, "Lattice Animals"
                `n w h` for each query
      diceoids  UVa 10877, "Diceoids"
                for each case n, then n dice of six numbers; 0 at the end

    \b
    polyzoo judge animals < input.txt
    echo 5 3 4 | polyzoo judge animals
    echo 1 N 5 | polyzoo judge islands
    """
    options.warn_if_interactive("-", "the judge's input")
    for line in pz.solve_judge_problem(problem):
        print(line)
