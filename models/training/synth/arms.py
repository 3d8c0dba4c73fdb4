"""The wearer's arms, posed in front of the camera, with sleeves, watches and things in hand."""

from dataclasses import dataclass, replace

import numpy as np

from models.training.assets import Assets, Item
from models.training.synth import shapes
from models.training.synth.mesh import Mesh, Part, join_meshes
from models.training.synth.sampling import Rng, choose_item, make_pose, make_rotation, sample_log_uniform
from roomlight.camera import Intrinsics
from roomlight.sphere import normalize_vectors

_MIRROR = np.diag([-1.0, 1, 1])
_FINGERTIP_LENGTH_M = 0.022


@dataclass(frozen=True)
class ArmDistribution:
    holding_probability: float = 0.2
    glove_probability: float = 0.03
    watch_probability: float = 0.12
    max_sleeve_slack_m: float = 0.022
    min_wrist_row: float = 0.38
    """In units of the image height."""
    wrist_distance_m: tuple[float, float, float] = (0.17, 0.4, 0.72)
    """The minimum, mode and maximum of a triangular distribution."""
    max_neck_pitch_rad: float = 0.7


@dataclass(frozen=True, eq=False)
class PosedArm:
    is_right: bool
    meshes: list[Mesh]
    """The arm, then any object that it holds."""
    joints: np.ndarray
    """(26, 3): OpenXR's set of joints, in no particular order."""


def _sample_finger_angles(rng: Rng) -> dict[str, np.ndarray]:
    """From a flat hand to a fist, sometimes with fingers that differ. Bones lie along their Y and curl about X."""
    grip, spread = rng.uniform(-0.2, 0.25) if rng.random() < 0.45 else rng.uniform(0, 1), rng.uniform(-0.1, 0.2)
    independent = rng.random() < 0.3
    bends = {}
    for finger in range(2, 6):
        curl = choose_item(rng, [-0.1, grip, 0.95]) if independent else grip + rng.normal(0, 0.1)
        bends[f"finger{finger}-1"] = make_rotation(x=1.2 * curl, z=spread * (finger - 3.3) * (1 - curl))
        bends[f"finger{finger}-2"], bends[f"finger{finger}-3"] = (
            make_rotation(x=1.4 * curl),
            make_rotation(x=0.9 * curl),
        )
    bends["finger1-1"] = make_rotation(x=rng.normal(0.25 * grip, 0.15), z=rng.normal(0, 0.2))
    bends["finger1-2"], bends["finger1-3"] = (make_rotation(x=rng.normal(0.6 * grip, 0.2)) for _ in range(2))
    return bends


def _pose_bones(rng: Rng, rig: Item, rest: np.ndarray, shoulder: np.ndarray, wrist: np.ndarray) -> np.ndarray:
    """Each bone's pose when a right arm reaches from `shoulder` towards `wrist`, its elbow down and out."""
    names = list(rig["names"])
    joints = rest[[names.index(name) for name in ("upperarm01", "lowerarm01", "wrist")], :3, 3]
    upper, lower = np.linalg.norm(np.diff(joints, axis=0), axis=1)
    reach = np.clip(np.linalg.norm(wrist - shoulder), 0.2, 0.97 * (upper + lower))
    along = normalize_vectors(wrist - shoulder)
    hinge = normalize_vectors(np.cross(np.array([rng.uniform(0, 1.2), -1, 0.2]), along))
    near = (upper**2 - lower**2 + reach**2) / (2 * reach)
    elbow = along * near + np.cross(along, hinge) * np.sqrt(max(upper**2 - near**2, 0))
    aims = {"upperarm01": normalize_vectors(elbow), "lowerarm01": normalize_vectors(along * reach - elbow)}
    twist = rng.uniform(-1.7, 1.7)
    bends = _sample_finger_angles(rng) | {
        "lowerarm01": make_rotation(y=0.25 * twist),
        "lowerarm02": make_rotation(y=0.45 * twist),
        "wrist": make_rotation(y=0.3 * twist) @ make_rotation(x=rng.normal(0, 0.2), z=rng.normal(0, 0.4)),
    }
    posed = np.empty_like(rest)
    for bone, (name, parent) in enumerate(zip(names, rig["parents"], strict=True)):
        posed[bone] = np.eye(4) if parent < 0 else posed[parent] @ np.linalg.solve(rest[parent], rest[bone])
        if name in aims:
            posed[bone, :3, :3] = np.stack([hinge, aims[name], np.cross(hinge, aims[name])], 1)
        if name in bends:
            posed[bone, :3, :3] = posed[bone, :3, :3] @ bends[name]
    # The wrist goes where it was asked to, even if the shoulder must follow.
    posed[:, :3, 3] += wrist - posed[names.index("wrist"), :3, 3]
    return posed


def _compute_pallor(rig: Item, rest: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """Palms face along their bones' Z, and nails away from it."""
    palmward = normals @ rest[:, :3, 2].T
    in_hand, tip = np.char.startswith(rig["names"], "finger"), np.char.endswith(rig["names"], "-3")
    in_hand |= np.char.startswith(rig["names"], "metacarpal")
    return (rig["weights"] * (in_hand * (2 * palmward + 0.4).clip(0, 1) + tip * (-5 * palmward - 3).clip(0, 1))).sum(1)


def _add_clothing(
    rng: Rng, arm: Mesh, normals: np.ndarray, cuff_m: float, gloved: bool, distribution: ArmDistribution
) -> Mesh:
    """`arm.local` is in decimetres, with Y running from the wrist to the fingers."""
    up_arm = -arm.local[:, 1] / 10
    waves = np.sin(arm.local @ rng.normal(0, [4, 11, 4], (5, 3)).T + rng.uniform(0, 7, 5)).sum(1)
    slack = sample_log_uniform(rng, 0.002, distribution.max_sleeve_slack_m)
    slack = slack * (1 + 0.2 * waves) * (0.5 + (12 * (up_arm - cuff_m)).clip(0, 1))
    vertices = arm.vertices + normals * np.where(up_arm > cuff_m, slack, 0.002 * gloved)[:, None]
    on_face = up_arm[arm.faces].max(1)
    watch = (on_face > 0.01) & (on_face < 0.04) & (rng.random() < distribution.watch_probability) | gloved & (
        on_face < 0.04
    )
    parts = np.where(on_face > cuff_m, Part.SLEEVE, np.where(watch, Part.BAND, Part.SKIN)).astype(np.uint8)
    return replace(arm, vertices=vertices, parts=parts, pallor=0.0 if gloved else arm.pallor)


def make_held_object(rng: Rng, assets: Assets, part: int) -> Mesh:
    """In metres about the grip, with Y across the palm: a controller or any object."""
    if rng.random() < 0.4:
        return shapes.sample_object(rng, assets, part).apply_transform(np.eye(3) * rng.uniform(0.03, 0.06))
    handle = shapes.make_prism(part, 2.5, bevel=0.2).apply_transform(np.diag([0.018, 0.06, 0.02]))
    crown = (
        shapes.make_torus(part, 0.16)
        if rng.random() < 0.5
        else shapes.make_prism(part, 2).apply_transform(np.diag([0.7, 0.2, 0.7]))
    )
    return join_meshes(
        [handle, crown.apply_transform(0.05 * make_rotation(x=rng.normal(0, 0.4)), np.array([0, 0.065, 0]))]
    )


def _locate_joints(names: list[str], bones: np.ndarray) -> np.ndarray:
    origins = bones[names.index("wrist") :, :3, 3]
    distal_bones = bones[np.char.endswith(names, "-3")]
    fingertips = distal_bones[:, :3, 3] + _FINGERTIP_LENGTH_M * distal_bones[:, :3, 1]
    palm = bones[[names.index("metacarpal2"), names.index("finger3-1")], :3, 3].mean(0)
    return np.vstack([palm, origins, fingertips])


def sample_posed_arms(
    rng: Rng, assets: Assets, intrinsics: Intrinsics, distribution: ArmDistribution
) -> list[PosedArm]:
    """Returns one or two arms in the camera frame."""
    rig, body = assets.arm_rig, choose_item(rng, assets.arms)
    names, rest = list(rig["names"]), body["bones"].astype(float)
    forearm, wrist_at = rest[names.index("lowerarm02"), :3, :3], rest[names.index("wrist"), :3, 3]
    bare = Mesh.from_arrays(body["vertices"], rig["faces"], Part.SKIN)
    normals = bare.compute_normals()
    bare = replace(bare, local=10 * (body["vertices"] - wrist_at) @ forearm, pallor=_compute_pallor(rig, rest, normals))
    cuff_m = choose_item(rng, [1.0, 1.0, rng.uniform(0.0, 0.06), rng.uniform(0.0, 0.25)])
    holding, gloved = rng.random() < distribution.holding_probability, rng.random() < distribution.glove_probability
    neck = make_rotation(
        x=rng.uniform(-0.2, distribution.max_neck_pitch_rad), y=rng.normal(0, 0.15), z=rng.normal(0, 0.1)
    )
    posed_arms = []
    for number, side in enumerate(choose_item(rng, [[1], [-1], [1, -1], [1, -1]])):
        position = np.array([rng.normal(0.6, 0.16), rng.uniform(distribution.min_wrist_row, 0.98)]).clip(0.05, 0.98)
        wrist = intrinsics.rays(position * [intrinsics.width, intrinsics.height]) * rng.triangular(
            *distribution.wrist_distance_m
        )
        bones = _pose_bones(rng, rig, rest, neck @ rng.normal([0.19, -0.24, 0.08], 0.03), wrist)
        arm = _add_clothing(rng, bare, normals, cuff_m, gloved, distribution)
        skinning = (rig["weights"] @ (bones @ np.linalg.inv(rest))[:, :3].reshape(-1, 12)).reshape(-1, 3, 4)
        found = [replace(arm, vertices=np.einsum("nij,nj->ni", skinning[..., :3], arm.vertices) + skinning[..., 3])]
        if holding:
            grip = bones[names.index("metacarpal2")] @ make_pose(make_rotation(z=-1.2), np.array([0, 0.06, 0.035]))
            found.append(
                make_held_object(rng, assets, Part.OBJECT + 6 + number).apply_transform(grip[:3, :3], grip[:3, 3])
            )
        reflection = np.eye(3) if side > 0 else _MIRROR
        joints = _locate_joints(names, bones) @ reflection
        posed_arms.append(PosedArm(side > 0, [mesh.apply_transform(reflection) for mesh in found], joints))
    return posed_arms


def sample_arms(rng: Rng, assets: Assets, intrinsics: Intrinsics) -> list[Mesh]:
    """One or two arms and what they hold, in the camera's axes."""
    return [mesh for arm in sample_posed_arms(rng, assets, intrinsics, ArmDistribution()) for mesh in arm.meshes]


def make_wearer_body() -> list[Mesh]:
    """A head and a chest behind the camera, which shadow the hands."""
    return [
        shapes.make_ball(Part.WALL).apply_transform(np.diag([0.09, 0.12, 0.11]), np.array([0, 0, 0.12])),
        shapes.make_ball(Part.WALL).apply_transform(np.diag([0.2, 0.35, 0.12]), np.array([0, -0.5, 0.2])),
    ]
