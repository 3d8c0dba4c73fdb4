"""A draggable lamp, whose lighting overrides the estimate."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import viser

from roomlight import sphere
from roomlight.color import decode_srgb
from roomlight.host.outputs import describe_panorama
from roomlight.lighting import Light, Lighting

_DISTANCE_M, _GIZMO_SIZE_M = 1.2, 0.4
LAMP_REACH_M = _DISTANCE_M + _GIZMO_SIZE_M
"""The radius around the origin that contains the lamp and its gizmo, except during a drag."""

_DEFAULT_DIRECTION = sphere.normalize_vectors(np.array([0.6, 0.9, 0.5]))
_MAX_INTENSITY, _MAX_AMBIENT = 8.0, 1.0
_LOBE_SHARPNESS = 400


class Lamp:
    """It follows the key light until a control changes. `on_change` is called from viser's threads."""

    def __init__(self, server: viser.ViserServer, on_change: Callable[[], None]) -> None:
        scene, gui = server.scene, server.gui
        self._on_change = on_change
        self._gizmo = scene.add_transform_controls("/lamp", _GIZMO_SIZE_M, disable_rotations=True, depth_test=False)
        self._move_to(_DEFAULT_DIRECTION)
        scene.add_icosphere("/lamp/bulb", 0.06, (255, 220, 120), material="toon3", cast_shadow=False)
        scene.add_label("/lamp/label", "lamp", position=(-0.08, 0, 0), anchor="bottom-right")
        with gui.add_folder("Lamp"):
            self._enabled = gui.add_checkbox("Override", False, hint="Or drag the lamp. Every client gets its light.")
            self._intensity = gui.add_slider("Intensity", 0.0, _MAX_INTENSITY, 0.1, 2.5)
            self._ambient = gui.add_slider("Ambient", 0.0, _MAX_AMBIENT, 0.01, 0.1)
            self._color = gui.add_rgb("Colour", (255, 240, 220))
        self._defaults: list[tuple[viser.GuiInputHandle, object]] = [
            (control, control.value) for control in (self._intensity, self._ambient, self._color)
        ]
        self._enabled.on_update(lambda _: on_change())
        self._gizmo.on_update(self._handle_drag)
        for control, _ in self._defaults:
            control.on_update(self._handle_input)

    def move_to_key_light(self, key: Light | None) -> None:
        """Does nothing during an override."""
        if not self._enabled.value:
            self._move_to(key.direction if key else _DEFAULT_DIRECTION)

    def set_enabled(self, is_enabled: bool) -> None:
        _set_value(self._enabled, is_enabled)

    def reset(self) -> None:
        for control, default in self._defaults:
            _set_value(control, default)
        self.set_enabled(False)

    def compute_lighting(self) -> Lighting | None:
        """Returns None unless Override is ticked."""
        if not self._enabled.value:
            return None
        # viser does not check typed values against a control's range.
        intensity = _clamp_value(self._intensity, _MAX_INTENSITY)
        ambient = _clamp_value(self._ambient, _MAX_AMBIENT)
        color = decode_srgb(_clamp_value(self._color, 255).astype(np.uint8)[None, None])
        panorama = ambient + intensity * sphere.make_lobe(self._get_direction(), _LOBE_SHARPNESS)[..., None] * color
        # With `up_known=False` the lamp is the key light even below the horizon.
        return replace(describe_panorama(panorama.astype(np.float32), up_known=False), space="stage")

    def _get_direction(self) -> np.ndarray:
        return sphere.normalize_vectors(self._gizmo.position + np.array([0, 1e-6, 0]))

    def _move_to(self, direction: np.ndarray) -> None:
        self._gizmo.position = _DISTANCE_M * direction

    def _handle_drag(self, event: viser.TransformControlsEvent) -> None:
        if event.phase == "end":  # Only the direction affects the lighting.
            self._move_to(self._get_direction())
        self._handle_input(event)

    def _handle_input(self, event: viser.GuiEvent | viser.TransformControlsEvent) -> None:
        if event.client:
            self.set_enabled(True)
            self._on_change()


def _set_value(control: viser.GuiInputHandle, value: object) -> None:
    control.value = value  # type: ignore[misc]  # mypy misses viser's setter.


def _clamp_value(control: viser.GuiInputHandle, maximum: float) -> np.ndarray:
    """Returns the value limited to [0, `maximum`], and corrects the control if it was outside."""
    value = np.array(control.value, float)
    if not np.array_equal(clamped := value.clip(0, maximum), value):
        _set_value(control, clamped.astype(type(maximum)))  # viser reads float colours as fractions of 255.
    return clamped
