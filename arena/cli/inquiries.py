"""The commands that question a model outside any match."""

import functools

import click

import arena
from arena.cli.arguments import settings_of
from arena.cli.carrying_out import carry_out, carry_out_task
from arena.cli.group import commands, dry_run_options, force_option, full_option, json_option, trust_option


@commands.command()
@click.argument("arguments", nargs=-1, metavar="[FILE | RUN] [KEY=VALUE ...]")
@dry_run_options
@trust_option
@full_option
@json_option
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
    carry_out_task("attribute", arguments, dry_run, as_json, full, trust=trust)


@commands.command()
@click.argument("run")
@click.argument("arguments", nargs=-1, metavar="judges=[MODEL,...] [KEY=VALUE ...]")
@dry_run_options
@trust_option
@full_option
@json_option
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

    source, settings = annotation_arguments(run, settings_of(arguments))
    carry_out([str(source)] if source else [], settings, dry_run, as_json, full, trust=trust)


@commands.command()
@click.argument("arguments", nargs=-1, metavar="[MODEL] [KEY=VALUE ...]")
@dry_run_options
@full_option
@json_option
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
    carry_out_task("train", arguments, dry_run, as_json, full)


@commands.command()
@click.argument("arguments", nargs=-1, metavar="[FILE] [KEY=VALUE ...]")
@click.option("--to", metavar="FILE", help="Also write the game there, as .yaml or .json.")
@force_option
@dry_run_options
@full_option
@json_option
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
    carry_out_task(
        "formalize", arguments, dry_run, as_json, full, functools.partial(arena.formalize, to=to, force=force)
    )
