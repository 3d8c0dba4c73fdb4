"""Traces a scene once: what a camera sees, which lights reach it, and where its bounce light comes from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models.training.synth import kernels
from models.training.synth.kernels import SUPERSAMPLING
from models.training.synth.lights import Dome
from models.training.synth.mesh import PART_COUNT, Mesh, Part, join_meshes
from roomlight import sphere
from roomlight.camera import Intrinsics

_SURFACE_LIFT_M = 0.0012
_PATCH_COUNT = 384
_MIN_OCCLUSION = 0.04
_PLANAR_PARTS = (Part.TABLE, Part.WALL)


@dataclass(frozen=True, eq=False)
class TracedView:
    """The visible surfaces of a scene, as n samples.

    A pixel has one, or up to SUPERSAMPLING² on an outline, where a rim of light is narrower than a pixel. The last
    samples have no weight: they are patches across the scene that are the sources of indirect light.
    """

    intrinsics: Intrinsics
    camera_to_world: np.ndarray
    pixels: np.ndarray
    weights: np.ndarray
    depth_m: np.ndarray
    parts: np.ndarray
    local: np.ndarray
    pallor: np.ndarray
    scanned: np.ndarray
    """(n, 3) sRGB; black where nothing was scanned."""
    normals: np.ndarray
    """(3, n) in the world, like `to_eye`."""
    to_eye: np.ndarray
    dome: Dome
    visibility: np.ndarray
    occlusion: np.ndarray
    """The ambient occlusion of each sample."""
    bounces: np.ndarray

    def splat_values(self, values: np.ndarray) -> np.ndarray:
        """Returns per-sample `values` (n, ...) as an image with a zero background."""
        columns = np.ascontiguousarray(values, np.float32).reshape(len(values), -1)
        flat = kernels.splat_samples(columns, self.pixels, self.weights, self.intrinsics.height * self.intrinsics.width)
        return flat.reshape(self.intrinsics.height, self.intrinsics.width, *values.shape[1:])

    @cached_property
    def coverage(self) -> np.ndarray:
        return self.splat_values(np.ones_like(self.weights))

    def render_depth(self) -> np.ndarray:
        """Metres; zero where a pixel is mostly empty."""
        return self.splat_values(self.depth_m) / np.maximum(self.coverage, 0.5) * (self.coverage > 0.5)

    def render_normals(self) -> np.ndarray:
        return self.splat_values(self.normals.T @ self.camera_to_world[:3, :3].astype(np.float32))

    @property
    def nbytes(self) -> int:
        return sum(field.nbytes for field in vars(self).values() if isinstance(field, np.ndarray))


def rasterize_mesh(
    scene: Mesh, intrinsics: Intrinsics, camera_to_world: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    points = ((scene.vertices - camera_to_world[:3, 3]) @ camera_to_world[:3, :3]).astype(np.float32)
    return kernels.rasterize_faces(
        points,
        scene.faces,
        intrinsics.width,
        intrinsics.height,
        *map(float, (intrinsics.fx, intrinsics.fy, intrinsics.cx, intrinsics.cy)),
    )


def _choose_surface_samples(scene: Mesh, intrinsics: Intrinsics, camera_to_world: np.ndarray) -> tuple[np.ndarray, ...]:
    """The face, the barycentric weights, the pixel and the share of that pixel, for each sample."""
    nearest, corners, depth = rasterize_mesh(
        scene, intrinsics.resized(SUPERSAMPLING * intrinsics.width, SUPERSAMPLING * intrinsics.height), camera_to_world
    )
    step = np.where(np.isin(np.arange(PART_COUNT), _PLANAR_PARTS), np.inf, 1 / intrinsics.fx)
    chosen = kernels.choose_samples(nearest, depth, scene.parts, step)
    row, column = np.divmod(np.abs(chosen), SUPERSAMPLING * intrinsics.width)
    pixels, weights = (
        row // SUPERSAMPLING * intrinsics.width + column // SUPERSAMPLING,
        np.where(chosen < 0, 1, SUPERSAMPLING**-2),
    )
    return nearest[row, column], corners[row, column], pixels, weights


def _sample_patches(scene: Mesh, casting: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns faces and the area that each represents. Small faces are oversampled, since they carry the detail."""
    areas = np.linalg.norm(scene.compute_face_vectors()[casting], axis=1) + 1e-12
    probabilities = np.sqrt(areas) / np.sqrt(areas).sum()
    chosen = np.searchsorted(probabilities.cumsum(), (np.arange(_PATCH_COUNT) + 0.5) / _PATCH_COUNT)
    return casting[chosen], (areas / probabilities / _PATCH_COUNT)[chosen].astype(np.float32)


def _sample_scan_colors(meshes: list[Mesh], parts: np.ndarray, local: np.ndarray) -> np.ndarray:
    scanned = np.zeros((len(parts), 3), np.uint8)
    for mesh in meshes:
        if mesh.colors is not None:
            on = parts == mesh.parts[0]
            cells = ((local[on] + 1) / 2 * len(mesh.colors)).astype(int).clip(0, len(mesh.colors) - 1)
            scanned[on] = np.maximum(mesh.colors[tuple(cells.T)], 1)
    return scanned


def _compute_occlusion(normals: np.ndarray, visibility: np.ndarray, dome: Dome) -> np.ndarray:
    ones = np.ones(normals.shape[1], np.float32)
    actual, whole = (
        kernels.shade_samples(normals, normals, bits, ones, ones, dome.directions, dome.even_power, 0.0)[:, 0]
        for bits in (visibility, np.full_like(visibility, 0xFFFFFFFF))
    )
    hidden = 1 - actual / (whole + 1e-9)
    return hidden * (hidden > _MIN_OCCLUSION)


def trace_views(
    meshes: list[Mesh], cameras: list[tuple[Intrinsics, np.ndarray]], dome: Dome, unseen: tuple[Mesh, ...] = ()
) -> list[TracedView]:
    """`unseen` meshes only cast shadows. Tables and walls cast none, since the panorama already includes them."""
    seen, scene = join_meshes(meshes), join_meshes([*meshes, *unseen])
    casting = np.flatnonzero(~np.isin(scene.parts, _PLANAR_PARTS) | (np.arange(len(scene.faces)) >= len(seen.faces)))
    patches, areas = _sample_patches(scene, casting if len(casting) else np.arange(len(scene.faces)))
    attributes = np.column_stack([scene.vertices, scene.compute_normals(), scene.local, scene.pallor]).astype(
        np.float32
    )
    used, renumbered = np.unique(scene.faces[casting], return_inverse=True)
    casters, traced_views = (scene.vertices[used].T.copy(), renumbered.reshape(-1, 3).astype(np.uint32)), []
    for intrinsics, camera_to_world in cameras:
        faces, corners, pixels, weights = _choose_surface_samples(seen, intrinsics, camera_to_world)
        faces, corners = np.r_[faces, patches], np.r_[corners, np.full((_PATCH_COUNT, 3), 1 / 3, np.float32)]
        mixed = (corners[:, None] @ attributes[scene.faces[faces]])[:, 0]
        normals, local, parts = (
            sphere.normalize_vectors(mixed[:, 3:6]).T.copy(),
            mixed[:, 6:9].copy(),
            scene.parts[faces],
        )
        to_eye = camera_to_world[:3, 3].astype(np.float32) - mixed[:, :3]
        points = np.ascontiguousarray(mixed[:, :3].T + _SURFACE_LIFT_M * normals)
        visibility = kernels.trace_visibility(*casters, points, len(pixels), dome.axes, max(128, intrinsics.width // 2))
        occlusion = _compute_occlusion(normals, visibility, dome)
        traced_views.append(
            TracedView(
                intrinsics=intrinsics,
                camera_to_world=camera_to_world,
                pixels=np.pad(pixels, (0, _PATCH_COUNT)).astype(np.int32),
                weights=np.pad(weights, (0, _PATCH_COUNT)).astype(np.float32),
                depth_m=to_eye @ camera_to_world[:3, 2].astype(np.float32),
                parts=parts,
                local=local,
                pallor=mixed[:, 9].copy(),
                scanned=_sample_scan_colors(meshes, parts, local),
                normals=normals,
                to_eye=sphere.normalize_vectors(to_eye).T.copy(),
                dome=dome,
                visibility=visibility,
                occlusion=occlusion,
                bounces=kernels.find_bounces(points, normals, areas, occlusion),
            )
        )
    return traced_views
