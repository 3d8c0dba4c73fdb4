"""Samples for the scene recipe: what the frozen encoder, the mosaic and the shading cues observe in a sequence."""

import torch
from torch import Tensor
from torch.nn import functional

from models.estimator.fusion.evidence import SHADING_SIZE
from models.estimator.geometry.color import compute_mean_color, decode_srgb
from models.estimator.geometry.posed_image import PosedImage
from models.estimator.hands.crops import compute_arm_crop, find_arms
from models.estimator.hands.cue import HandsCue, compute_arm_weights
from models.estimator.objects.crops import Target
from models.estimator.objects.cue import ObjectsCue, ObjectsState
from models.estimator.scene.encoder import encode_frames
from models.estimator.tensors import make_zero_tensor
from models.estimator.weights import load_model
from models.training import fused_light
from models.training.replay_buffer import Batch
from models.training.simulation_feed import concatenate_batches
from models.training.synth.foreground import FRAME_COUNT
from models.training.synth.sequences import OVERSAMPLING, Sequences, compose_rotation
from models.training.synth.simulator import SequenceSimulator
from roomlight import bundled

_PREFIX_BOUNDS = ((1, 2), (1, 4), (3, FRAME_COUNT), (FRAME_COUNT, FRAME_COUNT + 1))
"""A sample has one mosaic for each of these ranges of frame counts."""


class SampleMaker:
    """A sample is FRAME_COUNT frames of one sequence. The other frames of a longer one go only into its mosaics."""

    def __init__(self, simulator: SequenceSimulator) -> None:
        self._simulator, device = simulator, simulator.device
        self._scale = 12 if device.type == "cuda" else 1
        encoder, hands, objects = (load_model(name, bundled.WEIGHTS) for name in ("encoder", "hands", "objects"))
        self._encoder, self._hands, self._objects = (
            module.eval().to(device) for module in (encoder, HandsCue(hands), ObjectsCue(objects))
        )

    def make_training_batch(self) -> Batch:
        simulator, count = self._simulator, self._scale
        groups = [
            simulator.simulate_rooms(2 * count, FRAME_COUNT),
            simulator.simulate_rooms(count, 2 * FRAME_COUNT),
            simulator.simulate_foregrounds(count),
        ]
        return concatenate_batches([self._make_samples(sequences) for sequences in groups])

    def make_validation_batch(self, size: int) -> Batch:
        groups = fused_light.simulate_validation_groups(self._simulator, size, 2 * FRAME_COUNT)
        return concatenate_batches([self._make_samples(*group) for group in groups])

    @torch.no_grad()
    def _make_samples(self, sequences: Sequences, group: str | None = None) -> Batch:
        count, device = len(sequences.truth), sequences.truth.device
        stride, labeled = len(sequences.srgb) // (count * FRAME_COUNT), fused_light.label_sequences(sequences, group)
        is_up_known = labeled.labels["is_up_known"][:, None]
        frame_counts = torch.stack([torch.randint(*bounds, (count,), device=device) for bounds in _PREFIX_BOUNDS], 1)
        if group is not None:
            frame_counts = torch.tensor([1, FRAME_COUNT], device=device).expand(count, -1)
        frame_counts = frame_counts.where(is_up_known, 1)

        frames = Sequences(*(field[::stride] for field in labeled.sequences))
        frame_up = is_up_known.float().repeat_interleave(FRAME_COUNT, 0)
        image = PosedImage(
            frames.srgb, frames.hand_mask, frames.intrinsics, frames.camera_to_world, frame_up, frames.log_gain
        )
        has_depth = (torch.rand(count, device=device) < 0.5).repeat_interleave(FRAME_COUNT)[:, None, None, None]
        with torch.autocast(device.type, torch.bfloat16, device.type == "cuda"):
            encoded = encode_frames(self._encoder, labeled.thumbnails[::stride])
        observations = {name: value.half() for name, value in encoded._asdict().items()} | {
            "intrinsics": image.intrinsics,
            "camera_to_world": image.camera_to_world,
            "log_gain": image.log_gain,
            "true_log_gain": sequences.log_gain[::stride],
            "hands": self._observe_hands(image if group is not None else _misalign(image)),
            "objects": self._observe_objects(image, frames.depth_m * has_depth),
        }
        samples = {name: value.unflatten(0, (count, -1)) for name, value in observations.items()}
        mosaics = fused_light.build_mosaics(labeled, (stride * frame_counts).where(frame_counts > 1, 1))
        return samples | labeled.labels | {"mosaics": mosaics, "frame_counts": frame_counts}

    def _observe_hands(self, image: PosedImage) -> Tensor:
        sums = image.srgb.new_zeros(len(image.srgb), SHADING_SIZE)
        arms, is_present = find_arms(functional.avg_pool2d(image.hand_mask, OVERSAMPLING))
        for arm, weight in zip(arms.split(1, 1), compute_arm_weights(is_present).split(1, 1), strict=True):
            if len(rows := weight[:, 0].nonzero()[:, 0]):
                shown = PosedImage(*(field[rows] for field in image))
                mean_color = compute_mean_color(decode_srgb(shown.srgb), shown.hand_mask)
                sums[rows] += self._hands(
                    shown, compute_arm_crop(arm[rows], shown.intrinsics), mean_color, weight[rows]
                ).pack_sums()
        return sums

    def _observe_objects(self, image: PosedImage, depth_m: Tensor) -> Tensor:
        count, device = len(depth_m), depth_m.device
        state = ObjectsState(*(make_zero_tensor(f"objects_{name}", count, device) for name in ObjectsState._fields))
        sums, rows = depth_m.new_zeros(count, SHADING_SIZE), torch.arange(count, device=device)
        while len(rows):
            recall = depth_m.new_zeros(len(rows), 1)
            result = self._objects(PosedImage(*(field[rows] for field in image)), depth_m[rows], state, recall)
            sums[rows] += result.evidence.pack_sums()
            continues = Target.unpack(result.state.target).slope[:, 0] > 0
            state, rows = ObjectsState(*(field[continues] for field in result.state)), rows[continues]
        return sums


def _misalign(image: PosedImage) -> PosedImage:
    """Real hands mislead the cue more often than rendered ones, so some sequences get a rotation error."""
    count, device = len(image.srgb) // FRAME_COUNT, image.srgb.device
    angles = 25 * torch.randn(3, count, device=device) * (torch.rand(count, device=device) < 0.12)
    return image._replace(
        camera_to_world=compose_rotation(*angles).repeat_interleave(FRAME_COUNT, 0) @ image.camera_to_world
    )
