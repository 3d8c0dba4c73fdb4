import shutil
from contextlib import ExitStack

import pytest

from roomlight.server.pairing import Pairing
from tests.server.scripted import ScriptedSidecar
from tests.unity.compiler import Compiler
from tests.unity.game import Game


@pytest.fixture(scope="session")
def compiler(rig, pytestconfig, tmp_path_factory):
    cache = getattr(pytestconfig, "cache", None)
    return Compiler(rig, cache.mkdir("unity") if cache else tmp_path_factory.mktemp("compiled"))


@pytest.fixture(scope="session")
def program(compiler, tmp_path_factory):
    return compiler.build_all(tmp_path_factory.mktemp("unity"))


@pytest.fixture
def game(compiler, program):
    with Game(compiler, program) as running:
        yield running


@pytest.fixture
def sidecar():
    with ScriptedSidecar() as running:
        yield running


@pytest.fixture(scope="session")
def pairing(tmp_path_factory):
    return Pairing.ensure(tmp_path_factory.mktemp("home") / "pairing")


@pytest.fixture
def paired_sidecar(game, pairing):
    with ScriptedSidecar(pairing=pairing) as running:
        game.Pair(pairing.format_project_file("127.0.0.1", running.port))
        yield running


@pytest.fixture
def start_variant(compiler, program, tmp_path):
    """Starts a game in which one assembly is compiled with other scripting define symbols."""
    with ExitStack() as stack:

        def start_game(assembly_name, defines):
            directory = shutil.copytree(program.parent, tmp_path / "variant")
            compiler.build_assembly(assembly_name, directory, defines)
            return stack.enter_context(Game(compiler, directory / program.name))

        yield start_game
