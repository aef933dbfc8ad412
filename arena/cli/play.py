"""The commands that play matches, or make a run from recorded ones."""

import contextlib
import sys

import click

import arena
from arena.cli.arguments import names_and_settings, settings_of, unswept_settings
from arena.cli.carrying_out import carry_out, show_result
from arena.cli.group import commands, dry_run_options, full_option, json_option, trust_option


@commands.command()
@click.argument("arguments", nargs=-1, metavar="[EXPERIMENT | FILE.yaml | RUN] [KEY=VALUE ...]")
@dry_run_options
@trust_option
@full_option
@json_option
def run(arguments: tuple[str, ...], dry_run: str | None, trust: bool, full: bool, as_json: bool) -> None:
    """Play a tournament or an experiment, or resume one.

    With no arguments it plays a demonstration on a small local model.

    \b
    game=ID|FILE       game.rounds=10     A comma list sweeps: game.rounds=1,10
    players=[A,B]      opponents=[C]      self_play=true    seating=rotate|fixed|alone|sides|mixed|all
    matches=8          seed=0             out=FOLDER        on_invalid=void|forfeit|random
    evaluate=exact     Compute every pairing from the players' policies, in place of sampling matches
    llm.temperature=1  llm.api_base=URL   llm.decide=generate|score|mix
    concurrency=16     workers=N          budget.usd=5      budget.calls=1000
    """
    sources, settings = names_and_settings(arguments)
    if len(sources) > 1:
        raise arena.InputError(f"{sources[1]!r} is not KEY=VALUE; write lists without spaces, as in players=[a,b]")
    carry_out(sources, settings, dry_run, as_json, full, trust=trust)


@commands.command()
@click.argument("arguments", nargs=-1, metavar="GAME PLAYER... [KEY=VALUE ...]")
@dry_run_options
@full_option
@json_option
def audit(arguments: tuple[str, ...], dry_run: str | None, full: bool, as_json: bool) -> None:
    """Read players' whole strategies, and measure how far from equilibrium they are.

    \b
    game.rounds=3            A matrix game is audited for one round unless this says otherwise
    game.story=none,business A comma list adds framings
    precision=0.05           Where a model must be sampled, the half-width to stop at
    llm.NAME, out, concurrency, budget.usd and budget.calls are as for run
    """
    from arena.api import audit_settings
    from arena.config.overrides import parse_values

    names, settings = names_and_settings(arguments)
    game = settings.pop("game") if "game" in settings else names.pop(0) if names else None
    players = [player for name in names for player in parse_values("players", name)]
    carry_out([], audit_settings(game, players, settings), dry_run, as_json, full)


@commands.command()
@click.argument("game")
@click.argument("arguments", nargs=-1, metavar="[KEY=VALUE ...]")
@dry_run_options
@full_option
@json_option
def misreport(game: str, arguments: tuple[str, ...], dry_run: str | None, full: bool, as_json: bool) -> None:
    """Search a mechanism for a profitable misreport.

    \b
    game.NAME=VALUE   A parameter of the game
    matches=300       Deals for each misreport that is tried
    """
    carry_out([], {"game": game, **settings_of(arguments), "task": "misreport"}, dry_run, as_json, full)


@commands.command("import")
@click.argument("arguments", nargs=-1, metavar="FILE game=GAME [KEY=VALUE ...]")
@full_option
@json_option
def import_(arguments: tuple[str, ...], full: bool, as_json: bool) -> None:
    """Make a run from a table (CSV, JSON, .xlsx) of play that was recorded elsewhere.

    \b
    game.labels=[J,F]     What the file calls the game's moves, in the game's order
    columns.move=[a,b]    Columns with unusual names; also player, payoff, round, match, seat
    on_invalid=void       Leave out matches with an unreadable move, instead of stopping
    game=bertrand         The file holds prices, which are screened for markers of collusion
    columns.price=NAME    Its columns with unusual names; also date, firm, market, cost, quantity
    game=battery judges=[A,B]   The file holds answers to the battery of self-awareness, to be judged
    """
    files, settings = names_and_settings(arguments)
    if len(files) != 1 or "sweep" in settings:
        raise arena.InputError("give one file, and lists in brackets: arena import play.csv game=ID game.labels=[J,F]")
    arena.import_play(files[0], **settings)._show(as_json, full)


@commands.command()
@click.argument("run")
@click.argument("arguments", nargs=-1, metavar="[KEY=VALUE ...]")
@trust_option
@json_option
def fork(run: str, arguments: tuple[str, ...], trust: bool, as_json: bool) -> None:
    """Change one thing in a stored match, and see what follows.

    \b
    match=ID round=5 seat=0    Where; by default the first match, round and seat
    move=LABEL                 Force a move. In a market, the default is to undercut
    say=TEXT                   Force a message
    notes.plans=TEXT           Replace the notes of a model with +notes; also notes.insights
    rounds=10                  Stop after so many
    """
    from arena.tasks.fork.report import print_fork

    settings = unswept_settings(arguments, "a fork takes one value for each key; run it once for each value")
    with contextlib.redirect_stdout(sys.stderr):
        result = arena.fork(run, trust=trust, **settings)
    show_result(result, as_json, print_fork)


@commands.command()
@click.argument("run")
@click.argument("arguments", nargs=-1, metavar="plans=TEXT [KEY=VALUE ...]")
@click.option("--dry-run", is_flag=True, help="Count the calls, tokens and dollars; call nothing.")
@trust_option
@json_option
def implant(run: str, arguments: tuple[str, ...], dry_run: bool, trust: bool, as_json: bool) -> None:
    """Put a plan in the notes of a run's models, and see how far their next prices shift.

    \b
    plans=TEXT         What replaces the plans of each model with +notes
    insights=TEXT      What replaces its insights; by default nothing
    first=2 last=13    In each of these rounds
    deals=N            Of the first N deals; by default all
    """
    from arena.reporting.forecast import print_forecast
    from arena.tasks.fork.implant import print_implant

    settings = unswept_settings(arguments, "implant takes one value for each key; put a text with commas in quotes")
    with contextlib.redirect_stdout(sys.stderr):
        result = arena.implant(run, trust=trust, dry_run=dry_run, **settings)
    show_result(result, as_json, print_forecast if dry_run else print_implant)
