"""A file of prices as a run's matches: one for each market, with payoffs only if its demand is known."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from arena.common.errors import InputError, validated
from arena.families.markets.importing import ONE_SERIES, MarketReader, no_verdict, states_costs, states_demand
from arena.families.screens.stored import stored_panel
from arena.formats import play_sheet
from arena.formats.play_sheet import Entry
from arena.formats.price_layouts import PriceLayout, play_columns
from arena.formats.price_panel import PriceHistory, RestartError, read_panel
from arena.formats.tables.amounts import AmountColumn
from arena.formats.tables.cells import Typed
from arena.formats.tables.file import TableFile
from arena.formats.tables.sheet import listed
from arena.games.pricing.market import Market
from arena.plugins.games import rebuilt
from arena.record.design import describe
from arena.record.history import History, StoredMatch, decode, encode
from arena.tasks.import_play.matches import ImportedMatches, ImportSettings, check_lengths, players_of, stated_length
from arena.tasks.import_play.needs import NO_COSTS, SAME_COST, UnknownCostsError, advice, check_fits_a_demand, costs_in

_NO_MODEL = {"firms", "rounds", "window"}  # These keys say nothing of what the firms earn.


def read_prices(file: TableFile, market: Market, settings: ImportSettings) -> ImportedMatches:
    histories = _histories(file, market, settings)
    is_stated = states_demand(market)
    has_profits = any(history.profits is not None for history in histories)
    if "firms" in market.model_fields_set and (
        others := {len(history.firms) for history in histories} - {market.firms}
    ):
        raise InputError(f"it has a market of {min(others)} firms, but game.firms={market.firms}; leave that key out")
    if market.firms > 1 and all(len(history.firms) == 1 for history in histories):
        return _unjudged(histories, market, ONE_SERIES)
    cause = "prices alone don't show what competition or a cartel would earn"
    if is_stated or has_profits:
        try:
            if judged := _judged(file, histories, market, settings.on_invalid == "void"):
                return judged
            cause = "the file's profits are too few or too alike to confirm a demand"
        except UnknownCostsError as error:
            return _unjudged(histories, market, str(error))
        except InputError as error:
            if is_stated or market.model_fields_set - _NO_MODEL - {"span"}:
                raise
            cause = f"the file's profits don't confirm the default demand ({str(error).partition(';')[0]})"
    return _unjudged(histories, market, f"{cause}. {advice(histories, market)}")


def _unjudged(histories: Sequence[PriceHistory], market: Market, cause: str) -> ImportedMatches:
    facts = {**describe(market), "seats": max(len(history.firms) for history in histories), "imported": True}
    facts["unjudged"] = no_verdict(cause)
    return ImportedMatches(
        facts, [(tuple(history.firms), _unpaid(deal, history)) for deal, history in enumerate(histories)]
    )


def _unpaid(deal: int, history: PriceHistory) -> StoredMatch:
    stored = encode(History(moves=[], chance=[], panel=stored_panel(history)))
    return StoredMatch(deal, "finished", None, None, len(history.dates), False, stored)


def _histories(file: TableFile, market: Market, settings: ImportSettings) -> list[PriceHistory]:
    """The file as a panel; or as a table of play, where it is the record of an experiment's matches."""
    layout = PriceLayout(file, settings.columns)
    if layout.is_table_of_play:
        return _played(file, market, settings)
    columns = layout.columns()
    may_hold_matches = layout.may_hold_matches(columns)
    if may_hold_matches and stated_length(market):
        return _played(file, market, settings)
    try:
        histories = read_panel(layout, settings.on_invalid == "void")
    except RestartError:
        if may_hold_matches and (matches := _whole_matches(file, market, settings)):
            return matches
        raise
    if columns.firm is None:
        own = [series.firm for series in columns.series]
        names = dict(zip(own, settings.seat_names(len(own)), strict=True)) if settings.players else {"": "all firms"}
        return [replace(history, firms=[names.get(firm, firm) for firm in history.firms]) for history in histories]
    sizes = {len(history.firms) for history in histories}
    has_several_tables = max(sizes) > market.firms and not any(size % market.firms for size in sizes)
    if may_hold_matches and has_several_tables and columns.dates:
        return _whole_matches(file, market, settings) or histories
    return histories


def _whole_matches(file: TableFile, market: Market, settings: ImportSettings) -> list[PriceHistory] | None:
    """The file as matches that follow each other, each from its first round. None unless that is what it holds."""
    account = file.account
    with contextlib.suppress(InputError):
        histories = _played(file, market, settings)
        if all(len(history.dates) > 1 for history in histories):
            return histories
    file.account = account
    return None


def _played(file: TableFile, market: Market, settings: ImportSettings) -> list[PriceHistory]:
    length, columns = stated_length(market), play_columns(settings.columns)
    matches, numbers = play_sheet.read(file, market.firms, columns, length, ("price", "move", "action"))
    check_lengths(matches, length)
    entries = [entry for match in matches for played in match for entry in played]
    lines, prices, profits = [entry.line for entry in entries], AmountColumn("price"), AmountColumn("profit")
    prices.extend((entry.move for entry in entries), lines)
    profits.extend((entry.payoff for entry in entries), lines)
    values = np.array([prices.values(numbers, settings.on_invalid == "void"), profits.values(numbers), lines])
    starts = np.cumsum([len(match) for match in matches[:-1]], dtype=int)
    histories = []
    for match, (own, paid, places) in zip(
        matches, np.split(values.reshape(3, -1, market.firms), starts, axis=1), strict=True
    ):
        if (own < 0).any() or np.isnan(own).all():
            raise InputError(f"line {places[~(own >= 0)][0]:.0f}: the price is missing or below 0")
        firms, dates = (
            players_of(match, settings.seat_names(market.firms)),
            [str(period + 1) for period in range(len(match))],
        )
        recorded = paid if np.isfinite(paid).any() else None
        histories.append(PriceHistory("", firms, dates, own, profits=recorded, lines=places.astype(int)))
    return histories


def _judged(file: TableFile, histories: Sequence[PriceHistory], market: Market, void: bool) -> ImportedMatches | None:
    """The histories as matches of the market. None if its demand is neither stated nor confirmed by their profits."""
    check_fits_a_demand(histories)
    firms = len(histories[0].firms)
    from_file: dict[str, object] = {} if firms == market.firms else {"firms": firms}
    costs = [] if states_costs(market) else costs_in(histories)
    if costs:
        from_file["costs"] = [cost / market.scale for cost in costs]
    if from_file:
        given = market.model_dump(by_alias=True, exclude_unset=True, exclude={"span"})
        market = rebuilt(validated(type(market), given | from_file, "game."))
    if not costs and not states_costs(market) and all(history.profits is None for history in histories):
        raise UnknownCostsError(NO_COSTS)  # Before the prices are held to the range that the default costs give.
    matches = [[*_rounds(history, market, void)] for history in histories]
    reader = MarketReader(market, matches, file.numbers(()), void)
    stored = []
    for deal, (history, match) in enumerate(zip(histories, matches, strict=True)):
        result = reader.result(deal, match)
        with_panel = decode(result.history)
        with_panel["panel"] = stored_panel(history)
        stored.append((tuple(history.firms), result._replace(history=encode(with_panel))))
    if not reader.knows_demand:
        return None
    if not reader.knows_costs:
        raise UnknownCostsError(NO_COSTS)
    if costs:
        file.account += f"; the firms' costs are the file's: {listed([f'{cost:g}' for cost in costs])}"
    if left_out := sum(len(history.dates) for history in histories) - sum(map(len, matches)):
        file.account += f"; periods without every firm's price, which only the screens use: {left_out:,}"
    return ImportedMatches(reader.facts, stored)


def _rounds(history: PriceHistory, market: Market, void: bool) -> Iterator[list[Entry]]:
    """The periods in which every firm has a price. With `void`, all, so that a gap makes the match void."""
    assert history.lines is not None
    costs = history.costs
    if costs is not None and (other := np.argwhere(abs(costs - market.unit_costs.T) > SAME_COST * abs(costs))).size:
        period, firm = other[0]
        raise InputError(
            f"line {history.lines[period, firm]}: the cost is {costs[period, firm]:g}, but the market's is "
            f"{market.unit_costs[firm, 0]:g}; leave out game.costs, or ignore the file's with columns.cost=null"
        )
    is_kept = np.isfinite(history.prices).all(axis=1) | void
    if not is_kept.any():
        raise InputError(
            f"no period has a price of every firm ({listed(history.firms)}), so there are no profits; check their "
            "names, or state no demand"
        )
    profits = np.full(history.prices.shape, np.nan) if history.profits is None else history.profits
    for period in np.flatnonzero(is_kept):
        cells = zip(
            history.lines[period].tolist(), history.prices[period].tolist(), profits[period].tolist(), strict=True
        )
        yield [Entry(line, "", _cell(price), _cell(profit)) for line, price, profit in cells]


def _cell(value: float) -> str:
    return Typed.of(value) if np.isfinite(value) else ""
