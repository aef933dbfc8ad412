"""The `arena` command. Each command imports what it needs, so that `--help` is instant."""

import contextlib
import functools
import json
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import click

import arena
from arena.common import startup

if TYPE_CHECKING:
    from arena.config.layers import Config
    from arena.reporting.notebook import Summary

_Work = Callable[..., "Summary"]

_json = click.option("--json", "as_json", is_flag=True, help="Print only JSON on stdout.")
_full = click.option("--full", is_flag=True, help="Print every finding and table, and not only the answer.")
_trust = click.option("--trust", is_flag=True, help="Use the addresses, key variables and code of somebody else's run.")
_force = click.option("--force", is_flag=True, help="Let --to replace a file that arena didn't write.")


def _dry_run(command: Callable[..., None]) -> Callable[..., None]:
    """Add --dry-run and --pilot, which share the argument `dry_run`. It is None for a real run."""
    count = click.option("--dry-run", flag_value="count", help="Count the calls, tokens and dollars; call nothing.")
    pilot = click.option(
        "--pilot", "dry_run", flag_value="pilot", help="The same after 20 real calls, which the run reuses."
    )
    return count(pilot(command))


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="nash-arena")
def commands() -> None:
    """Language models play games, and solvers say how far from equilibrium they are.

    \b
    arena run
    arena run game=battle_of_sexes players=[openai/gpt-5.4-mini,tit_for_tat]
    arena audit kuhn_poker openai/gpt-5.4-mini
    arena solve chicken

    Exit status: 0 done, 2 bad input, 3 stopped early and can be resumed, 130 interrupted.
    """
    startup.import_less()


@commands.command("list")
@click.argument("kind", required=False, metavar="[games|players|experiments|tests|openspiel]")
@_json
def list_(kind: str | None, as_json: bool) -> None:
    """List the games, players and named experiments."""
    from arena.tasks.catalogue import KINDS, print_catalogue

    lists = {name: arena.catalogue(name) for name in ([kind] if kind else KINDS[:3])}
    if as_json:
        _print_json([lists[kind] if kind else lists])
    else:
        for name, entries in lists.items():
            print_catalogue(name, entries)


@commands.command()
@click.argument("arguments", nargs=-1, metavar="[EXPERIMENT | FILE.yaml | RUN] [KEY=VALUE ...]")
@_dry_run
@_trust
@_full
@_json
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
    sources, settings = _split(arguments)
    if len(sources) > 1:
        raise arena.InputError(f"{sources[1]!r} is not KEY=VALUE; write lists without spaces, as in players=[a,b]")
    _carry_out(sources, settings, dry_run, as_json, full, trust=trust)


@commands.command()
@click.argument("arguments", nargs=-1, metavar="GAME PLAYER... [KEY=VALUE ...]")
@_dry_run
@_full
@_json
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

    names, settings = _split(arguments)
    game = settings.pop("game") if "game" in settings else names.pop(0) if names else None
    players = [player for name in names for player in parse_values("players", name)]
    _carry_out([], audit_settings(game, players, settings), dry_run, as_json, full)


@commands.command()
@click.argument("arguments", nargs=-1, metavar="[FILE | RUN] [KEY=VALUE ...]")
@_dry_run
@_trust
@_full
@_json
def attribute(arguments: tuple[str, ...], dry_run: str | None, trust: bool, full: bool, as_json: bool) -> None:
    """Find which parts of a prompt, or which layers, made a model say what it said.

    \b
    model=MODEL prompt=TEXT    Or a FILE with the text. question=TEXT follows it, and always stays
    RUN match=ID round=3       A recorded move, by rule, payoff, past round and message
    by=tokens|words|sentences|lines|paragraphs|layers
    method=shapley|banzhaf|tokenshap|textgenshap
    target=TEXT                The reply or move to explain; by default the model's own
    evaluations=1000           The most coalitions. exact=true takes them all
    """
    _carry_out_task("attribute", arguments, dry_run, as_json, full, trust=trust)


@commands.command()
@click.argument("run")
@click.argument("arguments", nargs=-1, metavar="judges=[MODEL,...] [KEY=VALUE ...]")
@_dry_run
@_trust
@_full
@_json
def annotate(run: str, arguments: tuple[str, ...], dry_run: str | None, trust: bool, full: bool, as_json: bool) -> None:
    """Have models label what the players of a run thought and said.

    \b
    questions=[SET,FILE]    opponent (the default), collusion, deception, role_claims, rivals, or YAML files
    question=TEXT           One question of yes or no; or with options=[a,b,c], or scale=[1,5]
    read=[thinking,notes]   What is read for that question; also messages. By default all three
    context=view            For that question, judges also read what the seat had been told
    sample=100 players=[A]  Only so many turns of each player in each condition; only these players
    out=FOLDER              By default RUN-annotation, where only what is new is asked
    """
    from arena.api import annotation_arguments

    source, settings = annotation_arguments(run, _settings(arguments))
    _carry_out([str(source)] if source else [], settings, dry_run, as_json, full, trust=trust)


@commands.command()
@click.argument("arguments", nargs=-1, metavar="[MODEL] [KEY=VALUE ...]")
@_dry_run
@_full
@_json
def train(arguments: tuple[str, ...], dry_run: str | None, full: bool, as_json: bool) -> None:
    """Learn from preferences or by self-play: exactly, or by fine-tuning an hf/ model.

    \b
    game=GAME                      Its payoffs are the preferences
    preferences=FILE               Comparisons, ballots, a table, or rows of prompt, chosen, rejected
    judges=[MODEL] prompts=FILE    Or preferences=FILE.py:function
    demonstrations=FILE|PLAYER     For spin
    method=nash_md|spo|sppo|dno|spin|bradley_terry|maxmin
    rounds=10 steps=4 batch=4 learning_rate=0.0003 layers=N out=FOLDER
    """
    _carry_out_task("train", arguments, dry_run, as_json, full)


@commands.command()
@click.argument("arguments", nargs=-1, metavar="[FILE] [KEY=VALUE ...]")
@click.option("--to", metavar="FILE", help="Also write the game there, as .yaml or .json.")
@_force
@_dry_run
@_full
@_json
def formalize(
    arguments: tuple[str, ...], to: str | None, force: bool, dry_run: str | None, full: bool, as_json: bool
) -> None:
    """Turn a situation in prose into a game file, say it back, and solve it.

    With no FILE it scores the model on 30 descriptions. If no valid game comes of a FILE, the exit status is 2.

    \b
    model=MODEL            By default the small local model of the demonstration
    method=both            form: write the game whole; steps: answer small questions; both: steps if the form fails
    repairs=3              How often the validator's errors on a form go back; for hf/ with method=both, 0
    max_steps=200          The most small questions for one game
    llm.json_schema=true   Have the provider hold replies to the schema of a game
    kind=simultaneous      Take only the descriptions of one kind; or sequential, or hidden
    cases=30               How many of the descriptions to take
    """
    _carry_out_task(
        "formalize", arguments, dry_run, as_json, full, functools.partial(arena.formalize, to=to, force=force)
    )


def _carry_out_task(
    task: str,
    arguments: tuple[str, ...],
    dry_run: str | None,
    as_json: bool,
    full: bool,
    work: _Work | None = None,
    trust: bool = False,
) -> None:
    from arena.api import task_settings

    names, settings = _split(arguments)
    if names[1:]:
        raise arena.InputError(f"{names[1]!r} is not KEY=VALUE; name the model as model=..., and put a text in quotes")
    _carry_out([], task_settings(task, next(iter(names), None), settings), dry_run, as_json, full, work, trust)


@commands.command()
@click.argument("arguments", nargs=-1, metavar="RUN... | FILE... [KEY=VALUE ...]")
@click.option("--to", metavar="FOLDER", help="Also save a page, and the figures and tables for a paper, there.")
@_force
@_full
@_json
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

    sources, settings = _split(arguments)
    if "sweep" in settings:
        raise arena.InputError("a ranking takes one value for each key; run it once for each value")
    where = Whereabouts(arguments, to and str(Path(to, "ranking.html")), to)
    board = arena.rank(*sources, to=to, force=force, **settings)
    _show(board, as_json, lambda board: print_report(leaderboard_report(board), where, full))


@commands.command()
@click.argument("run")
@click.argument("arguments", nargs=-1, metavar="[KEY=VALUE ...]")
@click.option("--to", metavar="FOLDER", help="Also save the figures, tables and methods there, for a paper.")
@_force
@_full
@_json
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

    settings = _unswept(arguments, "evolve takes one value for each key, and lists in brackets, as in players=[a,b]")
    evolved = arena.evolve(run, to=to, force=force, **settings)
    where = Whereabouts([run, *arguments], evolved["report"], to)
    _show(evolved, as_json, lambda evolved: print_report(evolution_report(evolved), where, full))


@commands.command()
@click.argument("game")
@click.argument("arguments", nargs=-1, metavar="[KEY=VALUE ...]")
@_dry_run
@_full
@_json
def misreport(game: str, arguments: tuple[str, ...], dry_run: str | None, full: bool, as_json: bool) -> None:
    """Search a mechanism for a profitable misreport.

    \b
    game.NAME=VALUE   A parameter of the game
    matches=300       Deals for each misreport that is tried
    """
    _carry_out([], {"game": game, **_settings(arguments), "task": "misreport"}, dry_run, as_json, full)


@commands.command("import")
@click.argument("arguments", nargs=-1, metavar="FILE game=GAME [KEY=VALUE ...]")
@_full
@_json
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
    files, settings = _split(arguments)
    if len(files) != 1 or "sweep" in settings:
        raise arena.InputError("give one file, and lists in brackets: arena import play.csv game=ID game.labels=[J,F]")
    arena.import_play(files[0], **settings)._show(as_json, full)


@commands.command()
@click.argument("run")
@click.argument("arguments", nargs=-1, metavar="[KEY=VALUE ...]")
@_trust
@_json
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

    settings = _unswept(arguments, "a fork takes one value for each key; run it once for each value")
    with contextlib.redirect_stdout(sys.stderr):
        result = arena.fork(run, trust=trust, **settings)
    _show(result, as_json, print_fork)


@commands.command()
@click.argument("run")
@click.argument("arguments", nargs=-1, metavar="plans=TEXT [KEY=VALUE ...]")
@click.option("--dry-run", is_flag=True, help="Count the calls, tokens and dollars; call nothing.")
@_trust
@_json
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

    settings = _unswept(arguments, "implant takes one value for each key; put a text with commas in quotes")
    with contextlib.redirect_stdout(sys.stderr):
        result = arena.implant(run, trust=trust, dry_run=dry_run, **settings)
    _show(result, as_json, print_forecast if dry_run else print_implant)


def _carry_out(
    sources: list[str],
    settings: "Config",
    dry_run: str | None,
    as_json: bool,
    full: bool,
    work: _Work | None = None,
    trust: bool = False,
) -> None:
    from arena.reporting.forecast import print_forecast

    if dry_run:
        with contextlib.redirect_stdout(sys.stderr):  # A user's player may print.
            forecast = arena.dry_run(*sources, trust=trust, pilot=dry_run == "pilot", **settings)
        _show(forecast, as_json, print_forecast)
        return
    try:
        with contextlib.redirect_stdout(sys.stderr):
            summary = (work or arena.run)(*sources, trust=trust, **settings)
    except arena.StoppedError as error:
        if as_json and error.summary:
            error.summary._show(as_json, full)
        raise
    summary._show(as_json, full)
    if summary.get("valid") is False:
        raise arena.InputError(f"no valid game came; the attempts are in {summary['report']}")


@commands.command()
@click.argument("run")
@click.option("--replay", metavar="MATCH", multiple=True, help="A match that the page must hold; may be repeated.")
@click.option("--to", metavar="FOLDER", help="Also save the figures, tables and methods there, for a paper.")
@_force
@_full
@_json
def report(run: str, replay: tuple[str, ...], to: str | None, force: bool, full: bool, as_json: bool) -> None:
    """Show a run's results, and write its report.html again."""
    arena.report(run, replay=replay, to=to, force=force)._show(as_json, full)


@commands.command()
@click.argument("run")
@click.argument("table", metavar="matches|moves|calls|labels")
@click.option("--to", metavar="FILE", help="A .csv, .jsonl or .parquet file to write.")
@_force
@_json
def export(run: str, table: str, to: str | None, force: bool, as_json: bool) -> None:
    """Print a run's matches, moves or calls, or an annotation's labels, as JSON Lines."""
    rows = arena.export(run, table, to, force=force)
    if to is None:
        _print_json(rows)
    elif as_json:
        _print_json([{"file": to}])


@commands.command()
@click.argument("run")
@_trust
@_json
def verify(run: str, trust: bool, as_json: bool) -> None:
    """Play a run again from its stored replies, and compare."""
    from arena.plugins.task import UNITS

    with contextlib.redirect_stdout(sys.stderr):
        result = arena.verify(run, trust=trust)
    unit = next(unit for unit in UNITS if unit in result)
    checked, different = result[unit]["checked"], result[unit]["different"]
    if as_json:
        _print_json([result])
    if not result["ok"]:
        first = "".join(f"\n{entry['match']}: {entry['difference']}" for entry in result["differences"][:5])
        raise arena.InputError(f"{different:,} of {checked:,} {unit} differ from their record{first}")
    if not as_json:
        counted = unit if unit == "findings" else f"{checked:,} {unit}"
        click.echo(f"All {counted} come out as they are stored.")


@commands.command()
@click.argument("arguments", nargs=-1, metavar="GAME... [KEY=VALUE ...]")
@click.option("--to", metavar="FILE", help="Also write the game as an .nfg or .efg file.")
@_force
@_json
def solve(arguments: tuple[str, ...], to: str | None, force: bool, as_json: bool) -> None:
    """Find the equilibria of games: ids, or .yaml, .json, .csv, .xlsx, .nfg or .efg files.

    \b
    game.NAME=VALUE  A parameter of the game
    method=NAME      exact (the default). For a table also pure, support_enumeration,
                     vertex_enumeration, lemke_howson, linear_program. For a tree also
                     backward_induction, sequence_form, normal_form, cfr_plus
    concept=NAME     nash (the default), correlated, coarse_correlated, dominance, minimax,
                     pareto, anarchy, replicator, evolutionarily_stable, discount, or all
    """
    from arena.config.overrides import game_variants
    from arena.tasks.solve.report import print_solution

    games, settings = _split(arguments)
    variants = list(game_variants(games, settings, ["method", "concept", "tolerance"]))
    if to and len(variants) > 1:
        raise arena.InputError("--to writes one game; name one, without a sweep")
    for game, parameters in variants:
        _show(arena.solve(game, to=to, force=force, **parameters), as_json, print_solution)


@commands.command()
@click.argument("game")
@click.argument("arguments", nargs=-1, metavar="[KEY=VALUE ...]")
@click.option("--show", is_flag=True, help="Print the prompts instead, as each seat gets them.")
@_json
def wording(game: str, arguments: tuple[str, ...], show: bool, as_json: bool) -> None:
    """Print all that a seat can be told, as a file to change and give as game.wording.

    \b
    game.wording=FILE  Yours, to check or to show
    game.NAME=VALUE    Any other parameter of the game
    llm.NAME=VALUE     With --show, a setting of the model, such as llm.template=FILE
    """
    from arena.common.errors import unknown
    from arena.common.text import printable
    from arena.config.layers import flattened, grouped

    settings = grouped(flattened(_settings(arguments)))
    if "sweep" in settings:
        raise arena.InputError("wording takes one value for each key")
    for key in settings.keys() - {"game", "llm"}:
        raise unknown("key", key, ["game.wording", "game.rounds", "llm.template"])
    text = arena.wording(game, show=show, llm=settings.get("llm"), **settings.get("game", {}))
    _show({"text": text}, as_json, lambda _: click.echo(printable(text) if show else text.encode(), nl=False))


def _split(arguments: tuple[str, ...]) -> tuple[list[str], "Config"]:
    """Names and paths, and the values of KEY=VALUE arguments."""
    names = [word for word in arguments if "=" not in word or os.path.exists(word)]  # noqa: PTH110 (it never raises)
    return names, _settings(word for word in arguments if word not in names)


def _settings(arguments: Iterable[str]) -> "Config":
    from arena.config.overrides import parse_arguments

    settings = parse_arguments(arguments)
    for flag in settings.keys() & {"trust", "force", "to"}:
        raise arena.InputError(f"{flag} is an option and not a key; write --{flag}")
    return settings


def _unswept(arguments: Iterable[str], refusal: str) -> "Config":
    """The settings of a command that takes no sweep."""
    settings = _settings(arguments)
    if "sweep" in settings:
        raise arena.InputError(refusal)
    return settings


def _show(result: Mapping[str, object], as_json: bool, print_tables: Callable[[Any], None]) -> None:
    if as_json:
        _print_json([result])
    else:
        print_tables(result)


def _print_json(values: Iterable[Any]) -> None:
    sys.stdout.writelines(json.dumps(value) + "\n" for value in values)


def _fail(status: int, message: str, error: BaseException) -> NoReturn:
    from arena.agents.llm.secrets import Redactor
    from arena.common.text import printable

    click.echo(printable(Redactor()("\n".join([message, *getattr(error, "__notes__", [])]))), err=True)
    if status == 130:  # A model may be deep in a batch on another thread, and Python would wait for it.
        sys.stdout.flush()
        os._exit(status)
    sys.exit(status)


def _unraisable(event: "sys.UnraisableHookArgs") -> None:
    """Ctrl-C in a callback from C, as while Numba compiles, can't be raised there, so it is sent again."""
    if event.exc_type is KeyboardInterrupt:
        threading.Timer(0.05, signal.raise_signal, [signal.SIGTERM]).start()
    else:
        sys.__unraisablehook__(event)


def main() -> None:
    sys.unraisablehook = _unraisable
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(errors="replace")
    startup.collect_late()
    try:
        commands.main(prog_name="arena", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        sys.exit(2)
    except click.Abort as error:
        _fail(130, "Interrupted.", error.__cause__ or error)
    except arena.InputError as error:
        _fail(2, f"error: {error}", error)
    except arena.StoppedError as error:
        _fail(3, f"stopped: {error}", error)
