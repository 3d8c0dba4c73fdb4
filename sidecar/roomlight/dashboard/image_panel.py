"""The left panel: the camera image, the panorama and each cue's panorama."""

from collections.abc import Mapping, Sequence

import viser

from roomlight.dashboard.images import PLACEHOLDER, fade_colors, render_camera, render_panorama
from roomlight.lighting import CueEstimate, Lighting
from roomlight.server.stream import Job


class ImagePanel:
    """An image that is not live is faded."""

    def __init__(self, gui: viser.GuiApi, cue_names: Sequence[str]) -> None:
        panel = gui.add_panel()
        with panel.add_tab("Images"):
            self._camera = gui.add_image(PLACEHOLDER, label="Camera and matte", format="jpeg")
            self._panorama = gui.add_image(PLACEHOLDER, label="Panorama", format="jpeg")
            self._cues = {
                name: gui.add_image(PLACEHOLDER, label=f"{name.capitalize()} cue", format="jpeg") for name in cue_names
            }
        panel.dock_left()
        panel.set_width(320)
        self._camera_state: tuple[Job | None, bool] = None, False

    def show_camera(self, job: Job | None, is_live: bool) -> None:
        if (job, is_live) != self._camera_state:
            self._camera.image = fade_colors(render_camera(job.frame, job.mattes), is_live) if job else PLACEHOLDER
            self._camera_state = job, is_live

    def show_panorama(self, lighting: Lighting | None, is_live: bool) -> None:
        self._panorama.image = fade_colors(render_panorama(lighting.panorama), is_live) if lighting else PLACEHOLDER

    def show_cues(self, cues: Mapping[str, CueEstimate | None]) -> None:
        for name, cue in cues.items():
            self._cues[name].image = fade_colors(render_panorama(cue.panorama), cue.confidence) if cue else PLACEHOLDER
