"""The commands that describe and solve games."""

import click

import arena
from arena.cli.arguments import names_and_settings, settings_of
from arena.cli.carrying_out import print_json, show_result
from arena.cli.group import commands, force_option, json_option


@commands.command("list")
@click.argument("kind", required=False, metavar="[games|players|experiments|tests|openspiel]")
@json_option
def list_(kind: str | None, as_json: bool) -> None:
    """List the games, players and named experiments."""
    from arena.tasks.catalogue import KINDS, print_catalogue

    lists = {name: arena.catalogue(name) for name in ([kind] if kind else KINDS[:3])}
    if as_json:
        print_json([lists[kind] if kind else lists])
    else:
        for name, entries in lists.items():
            print_catalogue(name, entries)


@commands.command()
@click.argument("arguments", nargs=-1, metavar="GAME... [KEY=VALUE ...]")
@click.option("--to", metavar="FILE", help="Also write the game as an .nfg or .efg file.")
@force_option
@json_option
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

    games, settings = names_and_settings(arguments)
    variants = list(game_variants(games, settings, ["method", "concept", "tolerance"]))
    if to and len(variants) > 1:
        raise arena.InputError("--to writes one game; name one, without a sweep")
    for game, parameters in variants:
        show_result(arena.solve(game, to=to, force=force, **parameters), as_json, print_solution)


@commands.command()
@click.argument("game")
@click.argument("arguments", nargs=-1, metavar="[KEY=VALUE ...]")
@click.option("--show", is_flag=True, help="Print the prompts instead, as each seat gets them.")
@json_option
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

    settings = grouped(flattened(settings_of(arguments)))
    if "sweep" in settings:
        raise arena.InputError("wording takes one value for each key")
    for key in settings.keys() - {"game", "llm"}:
        raise unknown("key", key, ["game.wording", "game.rounds", "llm.template"])
    text = arena.wording(game, show=show, llm=settings.get("llm"), **settings.get("game", {}))
    show_result({"text": text}, as_json, lambda _: click.echo(printable(text) if show else text.encode(), nl=False))
