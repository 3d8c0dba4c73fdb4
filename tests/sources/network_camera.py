"""A real MJPEG camera on loopback. Each frame's brightness identifies it."""

import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np


class NetworkCamera:
    def __init__(self):
        self.brightness, self.is_connected, self.client_count = 20, True, 0
        camera = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                if not camera.is_connected:
                    return self.send_error(503)
                self.send_response(200)
                self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
                self.end_headers()
                camera.client_count += 1
                with suppress(OSError):
                    while camera.is_connected:
                        jpeg = cv2.imencode(".jpg", np.full((48, 64, 3), camera.brightness, np.uint8))[1].tobytes()
                        header = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
                        self.wfile.write(header.encode() + jpeg + b"\r\n")
                        time.sleep(1 / 60)
                camera.client_count -= 1

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/video"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.is_connected = False
        self._server.shutdown()
        self._server.server_close()
