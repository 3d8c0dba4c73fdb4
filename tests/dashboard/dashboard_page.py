"""A browser tab that shows the dashboard."""

import base64
import math

import cv2
import numpy as np
import viser

from tests.server.scripted import wait_until


class DashboardPage:
    def __init__(self, page, dashboard):
        self.page, get_clients = page, dashboard._server.get_clients
        known_ids = set(get_clients())
        page.goto(dashboard.url)
        (client_id,) = self.wait_until(lambda: get_clients().keys() - known_ids)
        self.camera = get_clients()[client_id].camera
        self.wait_for_text("Key light")
        # The warning about software rendering covers part of the canvas.
        page.add_style_tag(content=".mantine-Notifications-root { display: none }")

    def wait_for_text(self, text, state="visible"):
        self.page.get_by_text(text).first.wait_for(state=state)

    def wait_until(self, condition):
        """Keeps Playwright's event loop running between attempts."""
        return wait_until(lambda: self.page.wait_for_timeout(100) or condition(), 90)

    def read_image(self, caption):
        """Returns the BGR pixels of the image under `caption`."""
        image = self.page.get_by_text(caption, exact=True).locator("xpath=following::img[1]")
        code = """async image => {
            const bytes = await (await fetch(image.src)).arrayBuffer();
            return btoa(String.fromCharCode(...new Uint8Array(bytes)));
        }"""
        return decode_image(base64.b64decode(image.evaluate(code)))

    def read_stage_color(self, point):
        """Returns the mean BGR colour around a 3D point, from a screenshot."""
        x, y = self.project_point(point)
        return decode_image(self.page.screenshot(clip={"x": x - 2, "y": y - 2, "width": 4, "height": 4})).mean((0, 1))

    def get_canvas_box(self):
        return self.page.locator("canvas").first.bounding_box()

    def project_point(self, point):
        box, camera = self.get_canvas_box(), self.camera
        x, y, z = viser.transforms.SO3(camera.wxyz).inverse() @ (point - camera.position)
        focal = box["height"] / 2 / math.tan(camera.fov / 2)
        return box["x"] + box["width"] / 2 + focal * x / z, box["y"] + box["height"] / 2 + focal * y / z

    def is_on_canvas(self, point):
        box, (x, y) = self.get_canvas_box(), self.project_point(point)
        return 0 < x - box["x"] < box["width"] and 0 < y - box["y"] < box["height"]

    def drag_mouse(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=2)
        self.page.mouse.up()

    def select_stream(self, label):
        self.page.get_by_role("textbox", name="Stream").or_(self.page.get_by_role("combobox", name="Stream")).click()
        self.page.get_by_role("option", name=label, exact=True).click()


def decode_image(data):
    return cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR)
