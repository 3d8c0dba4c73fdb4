"""Godot is slow to start on software rendering, so all tests share one for each renderer."""

from contextlib import ExitStack

import pytest

from tests.godot.remote import FIRST_RELEASE_PAIRING_PATH, PAIRING_PATH, RENDERERS, start_remote_godot


@pytest.fixture(scope="session")
def get_godot(rig, tmp_path_factory):
    godot_by_renderer = {}
    with ExitStack() as stack:

        def get_or_start(renderer):
            if renderer not in godot_by_renderer:
                godot_by_renderer[renderer] = stack.enter_context(
                    start_remote_godot(rig, tmp_path_factory.mktemp("godot"), renderer)
                )
            return godot_by_renderer[renderer]

        yield get_or_start


def provide_godot(godot):
    yield godot
    godot("clear_scene()")
    godot.engine_errors_expected = False
    for path in (PAIRING_PATH, FIRST_RELEASE_PAIRING_PATH):
        (godot.project / path).unlink(missing_ok=True)


@pytest.fixture(params=RENDERERS)
def godot(request, get_godot):
    """The test runs once in each renderer."""
    yield from provide_godot(get_godot(request.param))


@pytest.fixture
def compatibility(get_godot):
    yield from provide_godot(get_godot("gl_compatibility"))


@pytest.fixture
def headless(get_godot):
    yield from provide_godot(get_godot(None))
