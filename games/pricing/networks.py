"""Who competes with, sees or talks to whom."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import BeforeValidator

from arena.common.errors import InputError, unknown
from arena.common.graphs import as_links

_SHAPES = ("all", "none", "ring", "line", "star")

Network = Annotated[str | tuple[tuple[int, ...], ...], BeforeValidator(as_links)]


def links(network: Network, firms: int, key: str) -> NDArray[np.bool_]:
    """Whether each firm, by row, is linked to each other."""
    if isinstance(network, str):
        if network not in _SHAPES:
            raise unknown(f"{key}:", network, _SHAPES)
        if network in ("all", "none"):
            return ~np.eye(firms, dtype=bool) & (network == "all")
        import networkx

        graph = {"ring": networkx.cycle_graph, "line": networkx.path_graph, "star": networkx.star_graph}[network]
        network = as_links(graph(range(firms)))
    if len(network) > firms or any(not 0 <= other < firms for neighbours in network for other in neighbours):
        raise InputError(f"{key} lists each firm's neighbours by seat, from 0 to {firms - 1}, as in [[1],[0,2],[1]]")
    linked = np.zeros((firms, firms), bool)
    for seat, neighbours in enumerate(network):
        linked[seat, list(neighbours)] = True
    return linked & ~np.eye(firms, dtype=bool)
