"""Triangle meshes, with a part label for each face."""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from roomlight.sphere import normalize_vectors


class Part(IntEnum):
    """Each part gets a material of its own. Objects are numbered from OBJECT up."""

    SKIN = 0
    SLEEVE = 1
    BAND = 2
    TABLE = 3
    WALL = 4
    OTHER_SKIN = 5
    OBJECT = 6


PART_COUNT = Part.OBJECT + 8


@dataclass(frozen=True, eq=False)
class Mesh:
    vertices: np.ndarray
    faces: np.ndarray
    """Anticlockwise seen from outside."""
    parts: np.ndarray
    """For each face."""
    local: np.ndarray
    """Solid texture coordinates for each vertex, from about -1 to 1."""
    colors: np.ndarray | None = None
    """A scanned object's sRGB, as a volume over `local`."""
    pallor: np.ndarray | float = 0.0
    """For each vertex: 1 on palms and nails, which have less pigment."""

    @classmethod
    def from_arrays(
        cls, vertices: np.ndarray, faces: np.ndarray, part: int, colors: np.ndarray | None = None
    ) -> "Mesh":
        return cls(vertices, faces, np.full(len(faces), part, np.uint8), vertices, colors)

    def apply_transform(self, linear: np.ndarray, shift: np.ndarray | float = 0.0) -> "Mesh":
        faces = self.faces if np.linalg.det(linear) > 0 else self.faces[:, ::-1]
        return replace(self, vertices=self.vertices @ linear.T + shift, faces=faces)

    def compute_face_vectors(self) -> np.ndarray:
        """Each face's normal times its area."""
        a, b, c = self.vertices[self.faces.T]
        return np.cross(b - a, c - a) / 2

    def compute_normals(self) -> np.ndarray:
        by_corner = self.compute_face_vectors().repeat(3, 0)
        sums = [np.bincount(self.faces.ravel(), by_corner[:, axis], len(self.vertices)) for axis in range(3)]
        return normalize_vectors(np.stack(sums, 1))


def join_meshes(meshes: list[Mesh]) -> Mesh:
    starts = np.cumsum([0] + [len(mesh.vertices) for mesh in meshes[:-1]])
    return Mesh(
        np.concatenate([mesh.vertices for mesh in meshes]).astype(np.float32),
        np.concatenate([mesh.faces + start for mesh, start in zip(meshes, starts, strict=True)]).astype(np.int32),
        np.concatenate([mesh.parts for mesh in meshes]),
        np.concatenate([mesh.local for mesh in meshes]).astype(np.float32),
        pallor=np.concatenate([np.broadcast_to(mesh.pallor, len(mesh.vertices)) for mesh in meshes]),
    )
