import re
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from roomlight import sphere
from scripts.unity_meta import PACKAGE
from tests.unity.compiler import TESTS_DIRECTORY
from tests.unity.game import encode_update, evaluate_diffuse
from tests.vectors.slots import create_slotted_lighting
from tests.vectors.soft_shadows import trace_occlusion

pytestmark = pytest.mark.unity
SHADERS = PACKAGE / "Runtime/Shaders"
PROGRAMS = [
    pytest.param(path, program, id=f"{path.stem}-{kind}")
    for path in sorted(SHADERS.rglob("*.shader"))
    for kind, program in re.findall(r"(CG|HLSL)PROGRAM(.*?)END\1", path.read_text(), re.DOTALL)
]


@pytest.fixture
def glslang(rig, tmp_path):
    def run(tool, *arguments):
        done = subprocess.run([rig / "dotnet/bin" / tool, *arguments], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def compile_hlsl(source, stage, entry, directory=SHADERS):
        """Returns the optimised SPIR-V as text."""
        (tmp_path / "in.hlsl").write_text(source)
        options = ["-D", "-V", "--hlsl-dx9-compatible", "--amb", "-S", stage, "-e", entry]
        run("glslang", *options, f"-I{directory}", f"-I{TESTS_DIRECTORY / 'stand_ins'}", "in.hlsl", "-o", "a.spv")
        run("spirv-opt", "-O", "--skip-validation", "a.spv", "-o", "b.spv")
        return run("spirv-dis", "--raw-id", "b.spv")

    return compile_hlsl


@pytest.fixture
def evaluate(glslang):
    """The optimiser runs a shader whose inputs are all constant, down to the one colour that it stores."""

    def colour(expression, setup="", header='#include "Logic.hlsl"'):
        source = f"{header}\nfloat4 main() : SV_Target {{ {setup} return {expression}; }}"
        text = glslang(source, "frag", "main")
        (stored,) = re.findall(r"OpStore %\d+ (%\d+)", text)
        parts = re.search(rf"{stored} = OpConstantComposite %\d+ (.*)", text)[1].split()
        return [float(re.search(rf"{part} = OpConstant(?:Null)? %\d+ ?(.*)", text)[1] or 0) for part in parts]

    return colour


@pytest.mark.parametrize(("path", "program"), PROGRAMS)
def test_each_program_compiles_and_passes_the_eye_on(glslang, path, program):
    source = re.sub(r'#include "(Packages/.*|.*\.cginc)"', '#include "Unity.hlsl"', re.sub("#pragma.*", "", program))
    for stage, entry in [("vert", "Vertex"), ("frag", "Fragment")]:
        glslang(source, stage, entry, path.parent)
    for macro in ("SETUP_INSTANCE_ID", "INITIALIZE_VERTEX_OUTPUT_STEREO", "SETUP_STEREO_EYE_INDEX_POST_VERTEX"):
        assert f"UNITY_{macro}(" in program


@pytest.mark.parametrize(("patch_eye", "seen_by"), [(0, {0, 1}), (1, {0}), (2, {1})])
def test_a_patch_is_premultiplied_and_shown_to_its_own_eye(evaluate, patch_eye, seen_by):
    for eye in (0, 1):
        colour = evaluate(f"HandColor(float3(1, 0.5, 0), 0.8, 0.5, {patch_eye}, {eye})")
        assert colour == approx([0.4, 0.2, 0, 0.4] if eye in seen_by else [0] * 4)


@pytest.mark.parametrize(("logit", "alpha"), [(1, 0.3), (-1, 0), (3.5, 1)])
def test_a_pixels_colour_refines_only_logits_near_the_outline(evaluate, logit, alpha):
    assert evaluate(f"RefineHandAlpha({logit}, float4(-4, 2, 0, 0), float3(0.5, 0.25, 1)).xxxx") == approx([alpha] * 4)


@pytest.mark.parametrize(("key", "lit", "alpha"), [(1, 0, 0.6), (1, 0.5, 0.3), (1, 1, 0), (0, 0, 0)])
def test_a_shadow_takes_away_the_keys_share_of_the_light(evaluate, key, lit, alpha):
    lamps = (
        f"float4 lamps[5] = {{ float4(0.8, 0.6, 0, {key}), (float4)0, float4(0, -1, 0, 5), (float4)0,"
        " float4(0, 1, 0, 0.1) };"
    )
    assert evaluate(f"ShadowAlpha(lamps, (float3)0.3, float3(0, 1, 0), {lit}).xxxx", lamps)[0] == approx(alpha)


@pytest.mark.parametrize(
    ("keyword", "cascade_count", "expected_cascade"), [("CASCADE", 4, 3), ("SCREEN", 4, 3), ("SCREEN", 1, 1)]
)
def test_the_catcher_reads_the_cascade_that_covers_it(evaluate, keyword, cascade_count, expected_cascade):
    header = (
        f"#define _MAIN_LIGHT_SHADOWS_{keyword}\n#define CASCADE_COUNT {cascade_count}\n"
        '#include "Unity.hlsl"\n#include "UniversalShadows.hlsl"'
    )
    assert evaluate("GetWorldToShadowMap(float3(25, 0, 0))[0]", header=header)[3] == expected_cascade


@pytest.mark.parametrize(("has_cascades", "expected_cascade"), [("true", 3), ("false", 1)])
def test_the_built_in_catcher_reads_the_smallest_cascade_that_covers_it(evaluate, has_cascades, expected_cascade):
    header = '#include "Unity.hlsl"\n#include "BuiltInShadows.hlsl"'
    assert evaluate(f"GetWorldToShadowMap(float3(25, 0, 0), {has_cascades})[0]", header=header)[3] == expected_cascade


def test_the_include_shades_as_the_scene_does_and_is_neutral_with_no_light(game, evaluate):
    def shade(function):
        """Roomlight.hlsl's uniforms are replaced by the values that the package has published."""
        state, source = game.step(), (SHADERS / "Roomlight.hlsl").read_text()
        for kind, name, count in re.findall(r"^(float\d?) (_\w+)(\[9\])?;", source, re.MULTILINE):
            rows = state["shaderArrays"][name] if count else [state["shaderVectors"][name][: int(kind[5:] or 1)]]
            values = ", ".join(f"{kind}({str(row)[1:-1]})" for row in rows)
            values = f"{{ {values} }}" if count else values
            source = source.replace(f"{kind} {name}{count};", f"static const {kind} {name}{count} = {values};")
        return evaluate(f"float4({function}, _RoomlightRoomLevel)", header=source)

    game.Move("origin", [0, 0, 0], [20, 70, 0], 1)
    game.start()
    game.load(encode_update(replace(create_slotted_lighting([(1, 0, 0)], [2]), room_level=0.5)))
    state = game.step()
    for normal in [(2 / 7, 3 / 7, -6 / 7), (-6 / 7, 2 / 7, 3 / 7), (3 / 7, -6 / 7, -2 / 7)]:
        expected = [*evaluate_diffuse(state, normal), 0.5]
        assert shade(f"RoomlightGetDiffuse(float3{normal})") == approx(expected, abs=0.12)
    mean = np.mean([evaluate_diffuse(state, normal) for normal in sphere.get_lattice(500)], 0)
    assert shade("RoomlightGetTint()")[:3] == approx(mean, rel=0.02)
    game.Disable()
    assert shade("RoomlightGetDiffuse(float3(0, 1, 0))") == [1, 1, 1, 1]


# The optimiser folds only arithmetic, so these intrinsics are spelled out.
FOLDABLE_INTRINSICS = """
#define frac(x) ((x) - (int)(x))
#define saturate(x) clamp(x, 0, 1)
#define abs(x) max(x, -(x))
#define normalize(v) ((v) / sqrt(dot(v, v)))
#define cross(a, b) ((a).yzx * (b).zxy - (a).zxy * (b).yzx)
"""


def evaluate_key_visibility(evaluate, occluder, floor_xs, size_deg, scale=1):
    """At four points along X, under a lamp overhead. `occluder` says whether the point `p` is in its hard shadow."""
    source = (SHADERS / "SoftShadow.hlsl").read_text().replace("[loop]", "[unroll]").replace("[branch]", "")
    arguments = (
        f"float3x3(1, 0, 0, 0, 1, 0, 0, 0, 1), float3(0, 1, 0), {np.tan(np.radians(size_deg / 2))}, {scale}, 0.3"
    )
    samples = ", ".join(f"GetKeyVisibility(float3({x}, 0, 0), {arguments})" for x in floor_xs)
    shadow_map = f"float SampleKeyShadowMap(float3 p) {{ return {occluder} ? 0 : 1; }}"
    return np.array(evaluate(f"float4({samples})", header="\n".join([FOLDABLE_INTRINSICS, shadow_map, source])))


@pytest.mark.parametrize(("size_deg", "height", "scale"), [(58, 0.1, 1), (20, 3.0, 10)])
def test_the_penumbra_is_as_wide_as_the_lamp_makes_it(evaluate, size_deg, height, scale):
    offsets = np.array([-1.5, -0.5, 0.5, 1.5])  # In penumbra radii, from under the edge of a half plane.
    floor_xs = offsets * np.tan(np.radians(size_deg / 2)) * height
    visibility = evaluate_key_visibility(evaluate, f"p.x < 0 && p.y < {height}", floor_xs, size_deg, scale)
    chords = offsets.clip(-1, 1)
    assert visibility == approx(0.5 + (np.arcsin(chords) + chords * np.sqrt(1 - chords**2)) / np.pi, abs=0.1)


def test_a_balls_shadow_matches_the_ray_tracing_shared_with_godot(evaluate):
    floor_xs = np.array([0.01, 0.04, 0.07, 0.1])
    ball = "dot(p.xz, p.xz) < 0.0025 && p.y < 0.05 + sqrt(max(0.0025 - dot(p.xz, p.xz), 0))"
    expected = trace_occlusion(np.outer(floor_xs, [1, 0, 0]), np.array([0, 0.05, 0]), 0.05, (0, 1, 0), 58)
    assert np.abs(1 - evaluate_key_visibility(evaluate, ball, floor_xs, 58) - expected).mean() < 0.1
