"""Gives each test a harness with the hooks installed. Start the tests with `tests/live/run`."""

from __future__ import annotations

import os
import socket
from collections.abc import Iterator
from pathlib import Path

import pytest

import harnesses
from driver import Harness


def pytest_sessionstart() -> None:
    if [name for _, name in socket.if_nameindex()] != ["lo"] or "AGENT_MIXER_BINARY" not in os.environ:
        pytest.exit("Use tests/live/run, which keeps the harnesses off the network.", returncode=2)


def pytest_itemcollected(item: pytest.Item) -> None:
    if item.path.is_relative_to(Path(__file__).with_name("panel")):
        item.add_marker("essential")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    """Runs a test in every harness, or in those that its `only` or `without` mark leaves."""
    if "kind" in metafunc.fixturenames:
        only = metafunc.definition.get_closest_marker("only")
        kinds = [kind for kind in harnesses.ALL if only is None or kind.name in only.args]
        if without := metafunc.definition.get_closest_marker("without"):
            kinds = [kind for kind in kinds if kind.name not in without.args]
        metafunc.parametrize("kind", kinds, ids=lambda kind: kind.name)


@pytest.fixture
def bare_agent(kind: type[Harness], tmp_path: Path) -> Iterator[Harness]:
    """A harness without the hooks."""
    harness = kind(tmp_path, Path(os.environ["AGENT_MIXER_BINARY"]))
    yield harness
    harness.close()


@pytest.fixture
def agent(bare_agent: Harness) -> Harness:
    bare_agent.install()
    return bare_agent
