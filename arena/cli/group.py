"""The group that all commands join, and the options that they share."""

from collections.abc import Callable

import click

from arena.common import startup

json_option = click.option("--json", "as_json", is_flag=True, help="Print only JSON on stdout.")
full_option = click.option("--full", is_flag=True, help="Print every finding and table, and not only the answer.")
trust_option = click.option(
    "--trust", is_flag=True, help="Use the addresses, key variables and code of somebody else's run."
)
force_option = click.option("--force", is_flag=True, help="Let --to replace a file that arena didn't write.")


def dry_run_options(command: Callable[..., None]) -> Callable[..., None]:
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
