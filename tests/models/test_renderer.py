import numpy as np
from pytest import approx

from models.training.synth import lights, sensor
from models.training.synth.mesh import Part
from roomlight import sphere
from tests.models import studio


def test_an_open_table_shows_the_analytic_shading_and_a_shadow_away_from_the_lamp():
    traced_view, light = studio.trace_ball_on_table(), studio.make_nearest_lamp((-1, 1, 0))
    diffuse, table = (
        studio.shade_view(traced_view, light).diffuse[..., 1],
        traced_view.splat_values(traced_view.parts == Part.TABLE) > 0.999,
    )
    power, ambient = light.lamp
    lit = power.sum(0)[1] * light.keys[0, 1] / np.pi + ambient[1]
    assert np.median(diffuse[table]) == approx(lit, rel=0.03)
    columns = np.nonzero(table & (diffuse < lit / 2))[1]
    assert len(columns) > 100 and columns.mean() > 42


def test_a_ball_throws_light_back_on_the_table_beside_it():
    traced_view, light = studio.trace_ball_on_table(), studio.make_nearest_lamp((-1, 0.3, 0))
    dark, bright = (studio.shade_view(traced_view, light, second_ink=ink).diffuse[..., 1] for ink in (0.0, 0.95))
    gained = (bright - dark) * (traced_view.splat_values(traced_view.parts == Part.TABLE) > 0.999)
    assert gained.min() >= 0 and gained[:, :32].sum() > 2 * gained[:, 32:].sum() and gained.max() > 0.1 * dark.mean()


def test_an_outline_covers_its_pixels_in_part():
    traced_view = studio.trace_ball_on_table()
    ball = traced_view.splat_values(traced_view.parts == Part.OBJECT)
    assert traced_view.coverage == approx(1, abs=1e-5) and ((ball > 0.1) & (ball < 0.9)).sum() > 60


def test_a_room_keeps_its_power_over_the_dome():
    room = lights.sample_light_source(np.random.default_rng(0), 64) + 0.1
    assert studio.DOME.power(room).sum(0) == approx(lights.compute_total_power(room), rel=1e-3)


def test_the_key_label_is_the_lamp():
    lamp = sphere.normalize_vectors(np.array([0.5, 0.7, 0.2]))
    keys, share = lights.sample_key_labels(
        np.random.default_rng(0), np.dstack([0.05 + 5 * sphere.make_lobe(lamp, 300, 64)] * 3)
    )
    assert sphere.compute_angle_deg(keys, lamp).max() < 2 and share > 0.9


def test_sensed_depth_stays_near_the_truth_or_is_a_hole():
    sensed = np.array(
        [sensor.simulate_depth_sensor(np.random.default_rng(n), np.ones((64, 64), np.float32), 0.3) for n in range(20)]
    )
    assert (sensed == 0).any() and np.abs(sensed[sensed > 0] - 1).max() < 0.03
