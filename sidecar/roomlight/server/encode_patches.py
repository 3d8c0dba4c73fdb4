"""A frame's mattes to `HandPatch` messages."""

import cv2
import numpy as np

from roomlight.frame import Frame, View
from roomlight.hands.patches import HandPatch, extract_patches
from roomlight.images import MATTE_PNG
from roomlight.server import encode
from roomlight.v1 import lighting_pb2 as pb


def encode_patches(frame: Frame, mattes: tuple[np.ndarray, ...], include_color: bool = True) -> list[pb.HandPatch]:
    eyes = (pb.EYE_BOTH,) if frame.right_eye is None else (pb.EYE_LEFT, pb.EYE_RIGHT)
    return [
        _encode_patch(patch, eye, view)
        for eye, view, matte in zip(eyes, frame.views, mattes, strict=False)  # `hand_mask` covers only the first view.
        for patch in extract_patches(frame, view, matte, include_color)
    ]


def _encode_patch(patch: HandPatch, eye: pb.Eye, view: View) -> pb.HandPatch:
    hand = patch.tracked_hand
    return pb.HandPatch(
        eye=eye,
        camera_to_world=encode.encode_pose(view.camera_to_world),
        intrinsics=encode.encode_intrinsics(patch.intrinsics),
        x=patch.x,
        y=patch.y,
        width=patch.width,
        height=patch.height,
        alpha_png=cv2.imencode(".png", patch.alpha, MATTE_PNG)[1].tobytes(),
        color_jpeg=b"" if patch.rgb is None else encode.encode_jpeg(patch.rgb),
        distance_m=patch.distance_m,
        distances_m=patch.distances_m.ravel().tolist(),
        side=encode.SIDES[hand.side] if hand else None,
        palm_position=encode.encode_vec3(hand.positions[0]) if hand else None,
    )
