"""The matte: real and rendered arms, with joints and previous masks that may be absent or wrong."""

import torch
from torch import Tensor
from torch.nn import functional

from models.estimator.matte.joints import HINT_HEIGHT, HINT_WIDTH, draw_joints
from models.estimator.matte.network import MatteNetwork, Prediction, refine_logits
from models.training.compositing import Sampler, composite_batch, decode_bytes, simulate_camera, warp_image
from models.training.replay_buffer import Batch
from models.training.synth.first_person import generate_samples
from models.training.trainer import Recipe

_MIN_ARM_FRACTION = 0.003
_MIN_RECALL = 0.3
_MAX_FALSE_FRACTION = 0.005


def _draw_noisy_joints(joints: Tensor, tracking_probability: float) -> Tensor:
    """At arm's length, 0.03 of the image is about 2 cm. Late joints are further off, and a few are simply wrong."""
    random = Sampler(joints)
    tracked = random.draw_bernoulli(tracking_probability) * random.draw_bernoulli(0.85, 2)
    error = random.draw_log_uniform(0.005, 0.07) + 0.4 * random.draw_bernoulli(0.03, 2)
    joints = joints + error * torch.randn_like(joints[:, :, :1]) + 0.005 * torch.randn_like(joints)
    return draw_joints(joints, tracked.flatten(1))


def _make_empty_hints(image: Tensor) -> Tensor:
    return image.new_zeros(len(image), 2, HINT_HEIGHT, HINT_WIDTH)


@torch.no_grad()
def _simulate_previous_masks(network: MatteNetwork, image: Tensor) -> Tensor:
    """Runs `network` on a moved and degraded copy of half the batch, so that it learns how far to trust itself."""
    earlier = image[len(image) // 2 :]
    random, was_training = Sampler(earlier), network.training
    motion = random.draw_log_uniform(0.01, 0.2)
    scale, roll = (motion * random.draw_normal(0.5)).exp(), motion * random.draw_normal(0.5)
    earlier = simulate_camera(random, warp_image(earlier, scale, scale, roll, motion * random.draw_normal(1, 2)) ** 2.2)
    hints = _make_empty_hints(earlier)
    masks = functional.avg_pool2d(network.eval()(earlier, hints, hints).compute_masks(), 4)
    network.train(was_training)
    # Another sample's masks simulate a cut or a false detection, and a zeroed channel a hand that enters.
    masks = masks * random.draw_bernoulli(0.8, 2)
    masks = torch.maximum(masks, masks.roll(1, 0) * random.draw_bernoulli(0.2, 2))
    return torch.cat([_make_empty_hints(image[: len(image) // 2]), masks])


def _refine_prediction(prediction: Prediction, image: Tensor) -> Tensor:
    return refine_logits(prediction.logits, prediction.compute_coefficients(), image)


def compute_losses(network: MatteNetwork, batch: Batch) -> dict[str, Tensor]:
    image, expected = batch["image"], batch["matte"]
    prediction = network(image, _draw_noisy_joints(batch["joints"], 0.3), _simulate_previous_masks(network, image))
    logits = _refine_prediction(prediction, image)
    matte, coarse_expected = logits.sigmoid(), functional.avg_pool2d(expected, 2)
    intersection = (matte * expected).sum((1, 2, 3))
    iou = (intersection + 200) / ((matte + expected).sum((1, 2, 3)) - intersection + 200)
    near_outline = functional.interpolate(functional.avg_pool2d(coarse_expected, 5, 1, 2), scale_factor=2.0)
    cross_entropy = functional.binary_cross_entropy_with_logits
    is_right = functional.avg_pool2d(batch["is_right"], 2)
    # Each arm counts equally in this term, so that a small one is not sacrificed.
    arms = torch.cat([expected * (1 - batch["is_right"]), expected * batch["is_right"]], 1)
    missed = (arms * (1 - matte)).sum((2, 3)) / (arms.sum((2, 3)) + 100)
    # The mean terms barely notice a small false detection, so the worst cell away from any arm is penalised too.
    is_near_arm = functional.max_pool2d(functional.max_pool2d(coarse_expected, 8), 3, 1, 1) > 0.1
    worst_logits = functional.avg_pool2d(prediction.logits, 8).masked_fill(is_near_arm, -20).amax((1, 2, 3))
    return {
        "false": 0.08 * functional.softplus(worst_logits + 1).mean(),
        "cross_entropy": 3 * cross_entropy(logits, expected, 1 + 8 * near_outline * (1 - near_outline)),
        "iou": 1 - iou.mean(),
        "missed": 0.3 * missed.square().mean(),
        "side": 0.5 * cross_entropy(prediction.side_logits, is_right, coarse_expected),
    }


def _predict_mattes(network: MatteNetwork, image: Tensor, joint_planes: Tensor) -> Tensor:
    chunks = zip(image.split(16), joint_planes.split(16), strict=True)
    return torch.cat([_refine_prediction(network(x, planes, _make_empty_hints(x)), x) > 0 for x, planes in chunks])


def _measure_accuracy(network: MatteNetwork, batch: Batch, joint_planes: Tensor, name: str) -> dict[str, float]:
    found, expected = _predict_mattes(network, batch["image"], joint_planes), batch["matte"] > 0.5
    has_arms = expected.float().mean((1, 2, 3)) > _MIN_ARM_FRACTION
    iou = (found & expected).sum((1, 2, 3)) / (found | expected).sum((1, 2, 3)).clamp(1)
    arms = expected & torch.cat([batch["is_right"] <= 0.5, batch["is_right"] > 0.5], 1)
    recall = ((arms & found).sum((2, 3)) / arms.sum((2, 3)))[arms.float().mean((2, 3)) > _MIN_ARM_FRACTION]
    return {f"{name}_iou": iou[has_arms].mean().item(), f"{name}_lost": (recall < _MIN_RECALL).float().mean().item()}


def compute_figures(network: MatteNetwork, batch: Batch) -> dict[str, float]:
    colors, backdrops = (decode_bytes(batch[name]) ** (2 / 2.2) for name in ("color", "backdrop"))
    _, matte, is_right = decode_bytes(batch["labels"][batch["is_real"]]).split(1, 1)
    real = {"image": colors[batch["is_real"]], "matte": matte, "is_right": is_right}
    composites, no_joints = composite_batch(batch), _make_empty_hints(backdrops)
    false_fractions = _predict_mattes(network, backdrops, no_joints).float().mean((1, 2, 3))
    return (
        _measure_accuracy(network, real, _make_empty_hints(matte), "real")
        | _measure_accuracy(network, composites, no_joints, "composite")
        | _measure_accuracy(network, composites, _draw_noisy_joints(composites["joints"], 1), "tracked")
        | {"false_alarms": (false_fractions > _MAX_FALSE_FRACTION).float().mean().item()}
    )


RECIPE = Recipe(
    lambda: MatteNetwork(pretrained=True),
    generate_samples,
    composite_batch,
    compute_losses,
    compute_figures,
    batch_size=16,
    rate=2e-4,
    validation_size=300,
)
