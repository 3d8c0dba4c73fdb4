import numpy as np
import torch

from models.estimator import layers
from models.training import augmentation, light_losses
from models.training.feed import move_to_device, stack_samples
from models.training.synth import labels
from models.training.synth.mesh import Part
from roomlight import sphere
from roomlight.color import LUMA, encode_srgb
from tests.models import studio


def test_a_varied_crop_still_shows_the_light_of_its_labels():
    traced_view, light = studio.trace_ball_on_table(), studio.make_nearest_lamp((-0.7, 0.7, 0.4))
    ball = np.uint8(255) * (traced_view.splat_values(traced_view.parts == Part.OBJECT) > 0.999)
    sample = labels.make_light_labels(light, np.array(1.0), studio.HEAD, np.eye(3), True) | {
        "image": np.dstack([encode_srgb(3 * studio.shade_view(traced_view, light).radiance), ball]),
        "view": labels.make_view_vector(studio.HEAD, 32 / studio.LENS.fx, True),
        "surface": traced_view.render_normals(),
    }
    torch.manual_seed(0)
    batch = move_to_device(stack_samples([sample] * 16), torch.device("cpu"))
    transforms = augmentation.sample_transforms(batch["view"], 1.0, 0.1)
    varied, normals = (
        augmentation.warp_crops(batch, *transforms),
        augmentation.warp_surface(batch["surface"], *transforms),
    )

    grey, axes = layers.decode_srgb_bytes(varied["image"][..., 1])[:, None], varied["crop_to_output"]
    lit = (varied["image"][:, None, ..., 3] > 250) & (grey > 0.3 * grey.max())
    fits = layers.fit_directional_light(normals.permute(0, 3, 1, 2), grey, lit.float())[:, :3, None]
    brightest = light_losses.get_grid(16, grey.device).directions[(varied["panorama"].numpy() @ LUMA).argmax(1)]
    keys = varied["keys"][:, 0].numpy()
    assert (keys[:, 0] > 0).any() and (keys[:, 0] < 0).any()
    assert sphere.compute_angle_deg((axes @ fits)[..., 0].numpy(), keys).max() < 5
    assert sphere.compute_angle_deg(brightest.numpy(), keys).max() < 9
    assert torch.allclose(axes[:, 1], varied["view"][:, :3], atol=1e-5) and (axes.det() > 0.99).all()
