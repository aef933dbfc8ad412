"""Graphs as plain data."""

from typing import Any


def as_links(graph: Any) -> Any:
    """A NetworkX graph becomes each firm's list of neighbours. A directed one may be lopsided."""
    if not hasattr(graph, "adj"):
        return graph
    if set(graph) - set(range(10)):
        raise ValueError("the graph's nodes must be seats, counted from 0")
    return [sorted(graph.adj[seat]) if seat in graph else [] for seat in range(max(graph, default=-1) + 1)]
