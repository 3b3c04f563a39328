"""Draws the tech tree from the top down, with a sample's path on it."""

import statistics
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from typing import Any

from apps.datasets.reports import Report
from mineyard.planning.prerequisites import nodes_of
from mineyard.rules.tech_tree import TECH_TREE, reached_nodes

NODE_WIDTH, NODE_HEIGHT = 128, 28
COLUMN, ROW, MARGIN = 138, 58, 14


@dataclass(frozen=True)
class Spot:
    """A node of the tech tree as it is drawn: where, and what the path does with it."""

    id: str
    x: float
    y: float
    state: str
    """`held` at the start, `reached`, `failed`, `unreached` after the failure, or empty off the path."""
    step: int | None
    """The first that yields it, from 1."""


def tree_with(report: Report) -> dict[str, Any]:
    """The template context that draws the tech tree with a sample's path marked on it."""
    held = reached_nodes(dict(report.sample.query.inventory))
    marks: dict[str, tuple[str, int | None]] = dict.fromkeys(held, ("held", None))
    failing = len(report.sample.plan) if report.failing_step is None else report.failing_step
    for index, step in enumerate(report.sample.plan):
        state = "reached" if index < failing else "failed" if index == failing else "unreached"
        for node in nodes_of(step):
            if node not in marks or state == "failed":
                marks[node] = (state, index + 1)
    places = _places()
    edges = [
        (_curve(places[parent], places[node]), parent in marks and node in marks)
        for node in TECH_TREE
        for parent in _parents(node)
    ]
    return {
        "spots": [Spot(node, x, y, *marks.get(node, ("", None))) for node, (x, y) in places.items()],
        "edges": sorted(edges, key=lambda edge: edge[1]),
        "width": max(x for x, _ in places.values()) + NODE_WIDTH + MARGIN,
        "height": max(y for _, y in places.values()) + NODE_HEIGHT + MARGIN,
        "node_width": NODE_WIDTH,
        "node_height": NODE_HEIGHT,
    }


@cache
def _ancestors(node: str) -> frozenset[str]:
    direct = TECH_TREE[node].requires
    return frozenset(direct).union(*map(_ancestors, direct))


@cache
def _parents(node: str) -> tuple[str, ...]:
    """Without those that another parent implies, which would only add lines."""
    direct = TECH_TREE[node].requires
    return tuple(
        one for one in dict.fromkeys(direct) if not any(one in _ancestors(other) for other in direct)
    )


@cache
def _depth(node: str) -> int:
    return max((_depth(parent) + 1 for parent in _parents(node)), default=0)


@cache
def _places() -> dict[str, tuple[float, float]]:
    """Each row is centred, and ordered by where its nodes' parents are."""
    rows = defaultdict(list)
    for node in TECH_TREE:
        rows[_depth(node)].append(node)
    widest = max(map(len, rows.values()))
    places: dict[str, tuple[float, float]] = {}
    for depth, nodes in sorted(rows.items()):
        nodes.sort(key=lambda node: statistics.fmean([places[parent][0] for parent in _parents(node)] or [0]))
        for index, node in enumerate(nodes):
            places[node] = (MARGIN + (index + (widest - len(nodes)) / 2) * COLUMN, MARGIN + depth * ROW)
    return places


def _curve(parent: tuple[float, float], child: tuple[float, float]) -> str:
    x1, y1, x2, y2 = parent[0] + NODE_WIDTH / 2, parent[1] + NODE_HEIGHT, child[0] + NODE_WIDTH / 2, child[1]
    middle = (y1 + y2) / 2
    return f"M{x1:g} {y1:g}C{x1:g} {middle:g} {x2:g} {middle:g} {x2:g} {y2:g}"
