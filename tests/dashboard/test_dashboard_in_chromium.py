import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import viser
from playwright.sync_api import expect, sync_playwright
from pytest import approx

from roomlight import sphere
from roomlight.dashboard import image_panel
from roomlight.dashboard.viewport import INITIAL_POSITION
from roomlight.frame import Frame
from roomlight.server import decode, encode
from roomlight.server.client import Client
from tests.dashboard.dashboard_page import DashboardPage
from tests.dashboard.evidence import create_evidence
from tests.server.scripted import create_hand_frame, create_lamp_lighting, wait_until

pytestmark = pytest.mark.browser

MATTE_TOP, MIRROR_CENTRE = np.array([-0.6, 0.1, 0.17]), np.array([0.6, 0, 0])
TIME_OF_DAY = r"\d\d:\d\d:\d\d"


@pytest.fixture(scope="module")
def browser():
    if not (
        executable := next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    ):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("No Chromium on the PATH. scripts/test installs it.")
    with sync_playwright() as playwright:
        flags = ["--enable-unsafe-swiftshader", "--disable-background-networking"]
        yield playwright.chromium.launch(executable_path=executable, args=flags)


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1024, "height": 700}) as context:
        context.set_default_timeout(90_000)
        expect.set_options(timeout=90_000)
        yield context.new_page()


@contextmanager
def repeat_in_background(send_frame):
    stopped = threading.Event()

    def run():
        while not stopped.wait(0.3):
            send_frame()

    (thread := threading.Thread(target=run)).start()
    try:
        yield
    finally:
        stopped.set()
        thread.join()


def test_it_shows_the_stream_and_reports_what_stopped(sidecar_and_dashboard, page, monkeypatch, caplog):
    sidecar, dashboard = sidecar_and_dashboard
    sidecar.pipeline.lighting = replace(sidecar.pipeline.lighting, room_level=0.25, switch_count=7)
    sidecar.pipeline.evidence = {"room": create_evidence((1, 1, 0), 0.9), "hands": create_evidence((1, 1, 0), 0.05)}
    name = "Sam's <img src=x onerror=\"document.title='run'\">"
    with (
        sidecar.streams.watch_stream("", name),
        repeat_in_background(lambda: sidecar.submit_frame(frame=create_hand_frame())),
    ):
        tab = DashboardPage(page, dashboard)
        for text in "90° left, 45° up", "90° right, 45° up, 90% confidence", "no evidence", f"{name}, Dashboard":
            tab.wait_for_text(text)
        expect(page.get_by_role("row", name="Room level")).to_contain_text("25%")
        expect(page.get_by_role("row", name="Switch count")).to_contain_text("7")
        assert page.title() == "roomlight"
        camera = tab.read_image("Camera and matte")
        assert camera[150, 240, 1] > 160, "the hand is outlined"
        assert camera[50, 50] == approx(90, abs=5), "the rest is unchanged"
        assert tab.read_image("Panorama")[60, 120].min() > 240
        assert tab.read_image("Room cue")[60, 360].min() > 220
        assert tab.read_image("Hands cue").max() < 110, "a cue with low confidence is faded"

        with monkeypatch.context() as patch:
            patch.setattr(image_panel, "render_camera", lambda *_: 1 / 0)
            tab.wait_for_text("failed to update the camera image: division by zero")
            sidecar.pipeline.lighting = create_lamp_lighting((0, 1, -1))
            tab.wait_for_text(re.compile(r"^0° (left|right), 45° up"))
        tab.wait_for_text("failed to update", "detached")
        assert len([record for record in caplog.records if "failed to update" in record.message]) == 1

    tab.wait_for_text(re.compile(f"Frames stopped at {TIME_OF_DAY}"))
    tab.wait_for_text("confidence", "detached")
    tab.wait_until(lambda: tab.read_image("Camera and matte")[50, 50].max() < 70)
    with repeat_in_background(lambda: sidecar.submit_frame(frame=Frame(np.zeros((240, 320, 3), np.uint8)))):
        tab.wait_for_text(re.compile(f"black since {TIME_OF_DAY}"))
        tab.wait_for_text("out of date")
    page.close()
    wait_until(lambda: not sidecar.streams.default.subscribers)


def test_the_lamp_lights_the_game_is_clamped_and_stays_on_the_canvas(sidecar_and_dashboard, page):
    sidecar, dashboard = sidecar_and_dashboard
    stream, gizmo = sidecar.streams.default, dashboard._lamp._gizmo
    with Client(sidecar.port, timeout_s=240) as game:
        updates = game.subscribe()
        tab = DashboardPage(page, dashboard)
        tab.wait_until(lambda: all(tab.is_on_canvas(1.5 * direction) for direction in sphere.get_lattice(20)))
        tab.wait_until(lambda: 90 < tab.read_stage_color(MATTE_TOP).mean() < 150)
        neutral_color, initial_position = tab.read_stage_color(MATTE_TOP), gizmo.position.copy()

        def drag_lamp_under_the_left_panel():
            x, y = tab.project_point(initial_position + np.array([0.3, 0, 0]))
            tab.drag_mouse((x, y), (20, y))
            page.wait_for_timeout(500)
            return stream.is_overridden

        tab.wait_until(drag_lamp_under_the_left_panel)
        keys = (decode.decode_vec3(update.lighting.key.direction) for update in updates if update.HasField("lighting"))
        assert any(direction[0] < -0.8 for direction in keys)
        tab.wait_until(lambda: gizmo.position[0] < 0 and tab.is_on_canvas(gizmo.position))

        color = page.locator(".mantine-ColorInput-input")
        color.fill("rgb(1220, 40, 0)")
        expect(color).to_have_value("rgb(255, 40, 0)")
        color.press("Enter")
        tab.wait_until(lambda: stream.latest_lighting.lighting.key.color[1] < 0.1)
        tab.wait_until(lambda: np.ptp(tab.read_stage_color(MATTE_TOP)) > 30)
        for index, typed in enumerate(("-3", "0")):
            page.locator(".mantine-NumberInput-input").nth(index).fill(typed)
        tab.wait_until(lambda: stream.latest_lighting.lighting.panorama == approx(0, abs=1e-4))

        tab.drag_mouse((400, 650), (600, 650))
        tab.wait_until(lambda: tab.camera.position != approx(INITIAL_POSITION, abs=0.5))
        page.get_by_role("button", name="Reset lamp and view").click()
        expect(color).to_have_value("rgb(255, 240, 220)")
        tab.wait_until(lambda: not stream.is_overridden and gizmo.position == approx(initial_position))
        tab.wait_until(lambda: tab.camera.position == approx(INITIAL_POSITION, abs=0.01))
        tab.wait_until(lambda: tab.read_stage_color(MATTE_TOP) == approx(neutral_color, abs=5))


def test_it_selects_the_stream_with_frames_until_the_user_selects_another(sidecar_and_dashboard, page):
    sidecar, dashboard = sidecar_and_dashboard
    with (
        Client(sidecar.port, stream="default", timeout_s=240) as headset,
        repeat_in_background(lambda: headset.push(encode.encode_frame(create_hand_frame()))),
    ):
        tab = DashboardPage(page, dashboard)
        tab.wait_for_text("90° left, 45° up")
        page.get_by_role("checkbox", name="Override").check()
        tab.wait_for_text("overridden")
        tab.select_stream("default")
        tab.wait_for_text("Frames are arriving on another stream: default (named).")
        tab.wait_for_text("waiting for frames")
        assert not any(stream.is_overridden for stream in sidecar.streams)
        tab.wait_until(lambda: tab.read_stage_color(MATTE_TOP) == approx(118, abs=8))


def test_each_tab_has_the_reflection_for_its_own_viewpoint(sidecar_and_dashboard, page):
    """The centre of a mirror ball reflects what is behind the viewer: red towards +Z, blue towards -Z."""
    sidecar, dashboard = sidecar_and_dashboard
    red, blue = (
        create_lamp_lighting((0, 0, 1), 1, (1, 0, 0), sharpness=3),
        create_lamp_lighting((0, 0, -1), 1, (0, 0, 1), sharpness=3),
    )
    sidecar.submit_frame(replace(red, panorama=red.panorama + blue.panorama))

    def compute_red_excess(tab):
        tab.page.bring_to_front()
        blue, _, red = tab.read_stage_color(MIRROR_CENTRE)
        return red - blue

    first, second = DashboardPage(page, dashboard), DashboardPage(page.context.new_page(), dashboard)
    second.camera.position, second.camera.look_at = (0.9, 1, -4), (0, 0, 0)
    second.wait_until(lambda: compute_red_excess(second) < -40)
    first.wait_until(lambda: compute_red_excess(first) > 40)
    assert compute_red_excess(second) < -40


def test_serve_without_a_source_gives_the_next_step_and_a_suspended_sidecar_is_reported(page):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "roomlight", "serve", "--port=0", "--cues=room", f"--dashboard-port={port}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as serve:
        try:
            url = next(line for line in serve.stdout if line.startswith("Dashboard: ")).split()[1]
            assert url == f"http://127.0.0.1:{port}"
            page.goto(url)
            page.get_by_text("No frames yet. Run a game").wait_for()
            overlay = page.get_by_text(re.compile(f"has not responded since {TIME_OF_DAY}"))
            expect(overlay).to_be_hidden()
            serve.send_signal(signal.SIGSTOP)
            expect(overlay).to_be_visible()
            serve.send_signal(signal.SIGCONT)
            expect(overlay).to_be_hidden()
        finally:
            serve.kill()


def test_another_page_cannot_connect(sidecar_and_dashboard, page):
    sidecar, dashboard = sidecar_and_dashboard

    class NotFoundHandler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(404)

        def log_message(self, *_):
            pass

    connect = """([url, protocol]) => new Promise(done => {
        const socket = new WebSocket(url, protocol);
        socket.onopen = () => done("open");
        socket.onerror = () => done("refused");
    })"""
    target = [dashboard.url.replace("http", "ws"), f"viser-v{viser.__version__}"]
    with ThreadingHTTPServer(("127.0.0.1", 0), NotFoundHandler) as site:
        threading.Thread(target=site.serve_forever, args=(0.05,), daemon=True).start()
        try:
            page.goto(f"http://127.0.0.1:{site.server_port}")
            assert page.evaluate(connect, target) == "refused"
        finally:
            site.shutdown()
    assert not sidecar.streams.default.subscribers
    page.goto(dashboard.url)
    assert page.evaluate(connect, target) == "open"
