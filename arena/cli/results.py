"""The commands that read stored runs."""

import contextlib
import sys
from pathlib import Path

import click

import arena
from arena.cli.arguments import names_and_settings, unswept_settings
from arena.cli.carrying_out import print_json, show_result
from arena.cli.group import commands, force_option, full_option, json_option, trust_option


@commands.command()
@click.argument("run")
@click.option("--replay", metavar="MATCH", multiple=True, help="A match that the page must hold; may be repeated.")
@click.option("--to", metavar="FOLDER", help="Also save the figures, tables and methods there, for a paper.")
@force_option
@full_option
@json_option
def report(run: str, replay: tuple[str, ...], to: str | None, force: bool, full: bool, as_json: bool) -> None:
    """Show a run's results, and write its report.html again."""
    arena.report(run, replay=replay, to=to, force=force)._show(as_json, full)


@commands.command()
@click.argument("run")
@click.argument("table", metavar="matches|moves|calls|labels")
@click.option("--to", metavar="FILE", help="A .csv, .jsonl or .parquet file to write.")
@force_option
@json_option
def export(run: str, table: str, to: str | None, force: bool, as_json: bool) -> None:
    """Print a run's matches, moves or calls, or an annotation's labels, as JSON Lines."""
    rows = arena.export(run, table, to, force=force)
    if to is None:
        print_json(rows)
    elif as_json:
        print_json([{"file": to}])


@commands.command()
@click.argument("run")
@trust_option
@json_option
def verify(run: str, trust: bool, as_json: bool) -> None:
    """Play a run again from its stored replies, and compare."""
    from arena.cli.verification import failure, remarks, success

    with contextlib.redirect_stdout(sys.stderr):
        result = arena.verify(run, trust=trust)
    if as_json:
        print_json([result])
    if not result["ok"]:
        raise arena.InputError("\n".join([*failure(result), *remarks(result)]))
    if not as_json:
        click.echo("\n".join([success(result), *remarks(result)]))


@commands.command()
@click.argument("arguments", nargs=-1, metavar="RUN... | FILE... [KEY=VALUE ...]")
@click.option("--to", metavar="FOLDER", help="Also save a page, and the figures and tables for a paper, there.")
@force_option
@full_option
@json_option
def rank(arguments: tuple[str, ...], to: str | None, force: bool, full: bool, as_json: bool) -> None:
    """Rank the players of runs, or of files of comparisons or ballots (CSV, JSON, .xlsx, PrefLib).

    \b
    method=bradley_terry|payoff|alpha_rank|maximal_lottery|nash_average|borda|copeland|
           kemeny|kemeny_approximate|egalitarian|maxmin|representative
    compare=true              All rules side by side, with the axioms that they break
    groups=COLUMN|NUMBER      For egalitarian and maxmin; by default they are found by EM
    seat_effect=true|false    By default, if pairs met in both orders
    unit=COLUMN               In a file: rows with the same value, such as a prompt, go together
    resamples=500             The size of the bootstrap
    """
    from arena.reporting.printing import Whereabouts, print_report
    from arena.tasks.rank.report import leaderboard_report

    sources, settings = names_and_settings(arguments)
    if "sweep" in settings:
        raise arena.InputError("a ranking takes one value for each key; run it once for each value")
    where = Whereabouts(arguments, to and str(Path(to, "ranking.html")), to)
    board = arena.rank(*sources, to=to, force=force, **settings)
    show_result(board, as_json, lambda board: print_report(leaderboard_report(board), where, full))


@commands.command()
@click.argument("run")
@click.argument("arguments", nargs=-1, metavar="[KEY=VALUE ...]")
@click.option("--to", metavar="FOLDER", help="Also save the figures, tables and methods there, for a paper.")
@force_option
@full_option
@json_option
def evolve(run: str, arguments: tuple[str, ...], to: str | None, force: bool, full: bool, as_json: bool) -> None:
    """Let a tournament's successful players multiply, and see who is left. It calls no model.

    \b
    form=linear|exponential    Fitness is the payoff, or exp(rate x payoff): the default if payoffs can be negative
    rate=0.1                   For exponential. Default: 1 over the range of payoffs
    generations=1000           Of the replicator dynamics
    fitness=payoff             Or payoff_per_round
    population=10              The individuals of the Moran process
    players=[A,B] start=[1,9]  Only these, from shares in these proportions. Default: all, from equal shares
    """
    from arena.reporting.printing import Whereabouts, print_report
    from arena.tasks.evolve.report import evolution_report

    settings = unswept_settings(
        arguments, "evolve takes one value for each key, and lists in brackets, as in players=[a,b]"
    )
    evolved = arena.evolve(run, to=to, force=force, **settings)
    where = Whereabouts([run, *arguments], evolved["report"], to)
    show_result(evolved, as_json, lambda evolved: print_report(evolution_report(evolved), where, full))
