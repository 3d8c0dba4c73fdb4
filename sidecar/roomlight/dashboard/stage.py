"""The lighting in 3D: probes on a table, the camera's frustum, and each cue's key direction."""

import math
from collections.abc import Mapping

import numpy as np
import viser
from scipy.spatial.transform import Rotation

from roomlight import sphere
from roomlight.color import encode_srgb
from roomlight.dashboard.images import fade_colors
from roomlight.dashboard.viewport import INITIAL_POSITION, INITIAL_TARGET
from roomlight.frame import Frame
from roomlight.lighting import MAX_LIGHT_COUNT, CueEstimate, Lighting

_TABLE_Y, _PROBE_RADIUS = -0.2, 0.2
_MATTE_CENTRE, _MIRROR_CENTRE = np.array([-0.6, 0, 0]), np.array([0.6, 0, 0])
_CAMERA_POSITION = np.array([0.2, -0.3, 1.1])
_CUE_COLORS = np.array([(0, 255, 190), (255, 140, 60), (110, 160, 255), (240, 110, 220)])


class Stage:
    """The lighting is evaluated at the origin. The box and the table are lit as an engine would light them."""

    def __init__(self, server: viser.ViserServer) -> None:
        self._server, scene = server, server.scene
        scene.set_up_direction("+y")
        scene.configure_default_lights(enabled=False)
        scene.configure_environment_map(None)
        server.initial_camera.position, server.initial_camera.look_at = INITIAL_POSITION, INITIAL_TARGET
        scene.add_box("/table", color=(190, 190, 190), dimensions=(2.2, 0.04, 1.6), position=(0, _TABLE_Y - 0.02, 0))
        scene.add_box("/box", color=(235, 235, 235), dimensions=(0.25, 0.4, 0.25))
        self._lights = [scene.add_light_directional(f"/light{i}", cast_shadow=i == 0) for i in range(MAX_LIGHT_COUNT)]
        self._sky = scene.add_light_hemisphere("/sky", position=(0, 1, 0))
        for name, centre in ("matte ball", _MATTE_CENTRE), ("mirror ball", _MIRROR_CENTRE):
            scene.add_icosphere(f"/{name}", 0.94 * _PROBE_RADIUS, (0, 0, 0), position=centre)
            scene.add_label(f"/{name}/label", name, position=(0, _TABLE_Y, _PROBE_RADIUS), anchor="top-center")
        self._normals = sphere.get_lattice(6000)
        self._matte = self._add_probe_surface(scene, "/matte surface", _MATTE_CENTRE)
        self._mirrors: dict[int, viser.PointCloudHandle] = {}
        self._camera = scene.add_frame("/camera", show_axes=False, position=_CAMERA_POSITION, visible=False)
        self._frustum = scene.add_camera_frustum(
            "/camera/frustum", 1.0, 1.5, scale=0.12, thickness=0.008, color=(120, 130, 160)
        )
        scene.add_label("/camera/label", "camera", position=(0, -0.12, 0), anchor="top-center")
        self._cues: dict[str, tuple[viser.LineSegmentsHandle, viser.LabelHandle]] = {}

    def show_lighting(self, lighting: Lighting) -> None:
        lights = ([lighting.key] if lighting.key else []) + list(lighting.lesser)
        for index, handle in enumerate(self._lights):
            handle.visible = index < len(lights)
            if handle.visible:
                light = lights[index]
                handle.position = light.direction
                handle.color, handle.intensity = _split_intensity(light.color * light.intensity * lighting.gain)
        poles = (
            sphere.evaluate_sh_irradiance(lighting.remainder_harmonics, np.array([[0.0, 1, 0], [0, -1, 0]]))
            * lighting.gain
        )
        (self._sky.sky_color, self._sky.ground_color), self._sky.intensity = _split_intensity(np.pi * poles)
        self._matte.colors = encode_srgb(
            sphere.evaluate_sh_irradiance(lighting.harmonics, self._normals) * lighting.gain
        )
        self._show_reflections(lighting)

    def show_camera(self, frame: Frame | None) -> None:
        """The frustum has the frame's orientation, at a fixed position clear of the probes."""
        self._camera.visible = frame is not None
        if frame is not None:
            # viser's frustum looks along +Z with +Y down.
            self._frustum.wxyz = Rotation.from_matrix(frame.pose[:3, :3] * (1, -1, -1)).as_quat(scalar_first=True)
            intrinsics = frame.lens
            self._frustum.fov = 2 * math.atan(intrinsics.height / 2 / intrinsics.fy)
            self._frustum.aspect = intrinsics.width / intrinsics.height

    def show_cues(self, cues: Mapping[str, CueEstimate | None]) -> None:
        for index, (name, cue) in enumerate(cues.items()):
            if name not in self._cues:
                scene = self._server.scene
                line = scene.add_line_segments(f"/cue{index}", np.zeros((1, 2, 3)), (0, 0, 0), thickness=0.008)
                self._cues[name] = line, scene.add_label(f"/cue{index}/label", f"{name} cue", anchor="bottom-left")
            line, label = self._cues[name]
            line.visible = cue is not None and cue.direction is not None
            if cue is not None and cue.direction is not None:
                tip = (0.45 + 0.2 * index) * cue.direction
                line.points, label.position = np.array([[0.3 * cue.direction, tip]], np.float32), tip
                line.colors = fade_colors(_CUE_COLORS[index % len(_CUE_COLORS)], cue.confidence)

    def _show_reflections(self, lighting: Lighting) -> None:
        """A reflection depends on the viewpoint, so each tab has its own mirror surface."""
        clients = self._server.get_clients()
        self._mirrors = {
            client_id: self._mirrors.get(client_id)
            or self._add_probe_surface(client.scene, "/mirror surface", _MIRROR_CENTRE)
            for client_id, client in clients.items()
        }
        for client_id, client in clients.items():
            to_eye = sphere.normalize_vectors(client.camera.position - _MIRROR_CENTRE)
            reflected = 2 * (self._normals @ to_eye)[:, None] * self._normals - to_eye
            radiance = sphere.sample_panorama(lighting.panorama, reflected[None])[0]
            self._mirrors[client_id].colors = encode_srgb(radiance * lighting.gain)

    def _add_probe_surface(self, scene: viser.SceneApi, name: str, centre: np.ndarray) -> viser.PointCloudHandle:
        """Unlit points show the exact colours. The sphere inside them casts the shadow."""
        points = _PROBE_RADIUS * self._normals
        colors = np.zeros(points.shape, np.uint8)
        return scene.add_point_cloud(
            name, points, colors, point_size=0.016, point_shape="circle", point_shading="flat", position=centre
        )


def _split_intensity(rgb: np.ndarray) -> tuple[tuple, float]:
    """Returns sRGB and an intensity, which is quantized because viser rebuilds its shadow maps at each change."""
    intensity = 2 ** (math.ceil(4 * math.log2(max(float(rgb.max()), 1e-6))) / 4)
    codes = encode_srgb(rgb / intensity).tolist()
    return tuple(map(tuple, codes) if rgb.ndim == 2 else codes), intensity
