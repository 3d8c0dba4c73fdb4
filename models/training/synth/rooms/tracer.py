"""Path-traces rooms to HDR panoramas, on CUDA when it is available and otherwise on the CPU."""

import math

import numba
import numpy as np
import torch
from numba import cuda

from models.training.synth.rooms import schema as rs
from models.training.synth.rooms.kernel_math import (
    USE_CUDA,
    Array,
    Vector,
    add_scaled,
    dot,
    hash_integer,
    hash_uniform,
    jit,
    load_vector,
    multiply,
    sample_lobe,
    scale,
)
from models.training.synth.rooms.shading import get_emission, sample_direct_light, trace_ray

SAMPLE_COUNT, BOUNCE_COUNT = 8 if USE_CUDA else 4, 3
OUT_EMISSION, OUT_DIRECT, OUT_INDIRECT, OUT_SPECULAR, OUT_ALBEDO, OUT_NORMAL, OUT_DEPTH = range(0, 21, 3)


@jit
def accumulate(out: Array, column: int, value: Vector, weight: float) -> None:
    for channel in range(3):
        out[column + channel] += value[channel] * weight / SAMPLE_COUNT


@jit
def render_pixel(
    room: Array,
    primitives: Array,
    objects: Array,
    materials: Array,
    lights: Array,
    images: Array,
    layer: int,
    row: int,
    column: int,
    height: int,
    seed: int,
    out: Array,
) -> None:
    """Even samples continue with diffuse bounces and odd samples with one glossy bounce."""
    shift_a, shift_b = hash_uniform(seed, 0), hash_uniform(seed, 1)
    for sample in range(SAMPLE_COUNT):
        seed = hash_integer(seed + sample)
        a, b = 2 * ((shift_a + sample / SAMPLE_COUNT) % 1) - 1, 2 * ((shift_b + sample * 0.618034) % 1) - 1
        polar = (row + (sample + 0.5) / SAMPLE_COUNT) / height * math.pi
        azimuth = ((column + (3 * sample % SAMPLE_COUNT + 0.5) / SAMPLE_COUNT) / height - 1) * math.pi
        azimuth += room[rs.ROOM_HEADING]
        direction = (math.sin(polar) * math.sin(azimuth), math.cos(polar), -math.sin(polar) * math.cos(azimuth))
        origin, throughput, is_glossy = load_vector(room, rs.ROOM_CAMERA), (2.0, 2.0, 2.0), sample % 2 == 1
        for bounce in range(2 if is_glossy else 1 + BOUNCE_COUNT):
            point, normal, albedo, material, light = trace_ray(
                room, primitives, objects, materials, lights, images, origin, direction
            )
            if bounce == 0:
                offset = add_scaled(point, origin, -1.0)
                accumulate(out, OUT_NORMAL, normal, 1.0)
                out[OUT_DEPTH] += math.sqrt(dot(offset, offset)) / SAMPLE_COUNT
            if light >= 0 and lights[light, rs.LIGHT_LAYER] == layer:
                if bounce == 0:
                    accumulate(out, OUT_EMISSION, get_emission(lights[light], images, direction, 0), 1.0)
                elif is_glossy and lights[light, rs.LIGHT_KIND] != rs.BULB:
                    accumulate(out, OUT_SPECULAR, get_emission(lights[light], images, direction, 3), throughput[0])
                break
            if light >= 0 and lights[light, rs.LIGHT_KIND] == rs.WINDOW:
                albedo = (0.03, 0.03, 0.03)
            seed = hash_integer(seed + bounce)
            direct, toward, is_small = sample_direct_light(
                room, primitives, objects, lights, images, layer, point, normal, seed, a, b
            )
            u, v = hash_uniform(seed, 1000), hash_uniform(seed, 1001)
            if bounce > 0:
                throughput = multiply(throughput, albedo)
                # The last vertex stands for the truncated bounces as well.
                weight = 1.7 if is_glossy or bounce == BOUNCE_COUNT else 1.0
                accumulate(out, OUT_SPECULAR if is_glossy else OUT_INDIRECT, multiply(throughput, direct), weight)
            else:
                accumulate(out, OUT_ALBEDO, albedo, 1.0)
                accumulate(out, OUT_DIRECT, direct, 1.0)
                specular, shininess, cosine = (
                    materials[material, rs.MAT_SPECULAR],
                    materials[material, rs.MAT_SHININESS],
                    -dot(normal, direction),
                )
                mirror = add_scaled(direction, normal, 2 * cosine)
                fresnel = specular + 5 * specular * (1 - min(1.0, abs(cosine))) ** 5
                if is_small:
                    accumulate(
                        out,
                        OUT_SPECULAR,
                        direct,
                        fresnel * (shininess + 2) / 2 * max(0.0, dot(mirror, toward)) ** shininess,
                    )
                if is_glossy:
                    origin, direction = point, sample_lobe(mirror, u ** (1 / (shininess + 1)), v)
                    throughput = scale(throughput, fresnel)
                    if specular == 0 or dot(direction, normal) <= 0:
                        break
                    continue
            origin, direction = point, sample_lobe(normal, math.sqrt(u), v)


@jit
def render_index(
    rooms: Array,
    primitives: Array,
    objects: Array,
    materials: Array,
    lights: Array,
    images: Array,
    seed: int,
    index: int,
    out: Array,
) -> None:
    height, width = out.shape[2], out.shape[3]
    column, row, image = index % width, index // width % height, index // (width * height)
    n, layer = image // rs.LAYER_COUNT, image % rs.LAYER_COUNT
    pixel_seed = hash_integer(hash_integer(index) + seed)
    render_pixel(
        rooms[n],
        primitives[n],
        objects[n],
        materials[n],
        lights[n],
        images,
        layer,
        row,
        column,
        height,
        pixel_seed,
        out[n, layer, row, column],
    )


if USE_CUDA:

    @cuda.jit(fastmath=True, max_registers=128)  # type: ignore[call-arg]
    def render_kernel(
        rooms: Array,
        primitives: Array,
        objects: Array,
        materials: Array,
        lights: Array,
        images: Array,
        seed: int,
        out: Array,
    ) -> None:
        index: int = cuda.grid(1)  # type: ignore[call-arg]
        if index < out.size // out.shape[4]:
            render_index(rooms, primitives, objects, materials, lights, images, seed, index, out)

else:

    @numba.njit(parallel=True, cache=True)
    def render_kernel(
        rooms: Array,
        primitives: Array,
        objects: Array,
        materials: Array,
        lights: Array,
        images: Array,
        seed: int,
        out: Array,
    ) -> None:
        for index in numba.prange(out.size // out.shape[4]):
            render_index(rooms, primitives, objects, materials, lights, images, seed, numba.int64(index), out)


def denoise(signal: torch.Tensor, normal: torch.Tensor, depth: torch.Tensor, strides: tuple[int, ...]) -> torch.Tensor:
    """Edge-avoiding a-trous filter (Dammertz et al. 2010) on (N, H, W, C) arrays."""
    for stride in strides:
        total, weight_sum = signal.clone(), torch.ones_like(depth)
        for shift in ((y * stride, x * stride) for y in (-1, 0, 1) for x in (-1, 0, 1) if x or y):
            normal_term = (normal - normal.roll(shift, (1, 2))).square().sum(-1, keepdim=True) * 12
            depth_term = (depth / depth.roll(shift, (1, 2))).log().abs() * (25 / stride)
            weight = 0.7 * torch.exp(-normal_term - depth_term)
            total.addcmul_(signal.roll(shift, (1, 2)), weight)
            weight_sum += weight
        signal = total / weight_sum
    return signal


def render_rooms(rooms: list[rs.RoomArrays], images: torch.Tensor, height: int, seed: int) -> torch.Tensor:
    """Returns radiance of shape (len(rooms), rs.LAYER_COUNT, 3, height, 2 * height), on the device of `images`."""
    out = torch.zeros(len(rooms), rs.LAYER_COUNT, height, 2 * height, OUT_DEPTH + 1, device=images.device)
    tensors = [*(torch.from_numpy(np.stack(field)).to(images.device) for field in zip(*rooms, strict=True)), images]
    if USE_CUDA:
        block_count = math.ceil(out[..., 0].numel() / 128)
        render_kernel[block_count, 128](*map(cuda.as_cuda_array, tensors), seed, cuda.as_cuda_array(out))
        cuda.synchronize()
    else:
        render_kernel(*(tensor.numpy() for tensor in tensors), seed, out.numpy())
    emission, direct, indirect, specular, albedo, normal, depth = out.flatten(0, 1).nan_to_num(0, 0, 0).split(3, -1)
    depth = depth.clamp_min(0.01)
    smooth = denoise(torch.cat([direct, specular, indirect], -1), normal, depth, (1,))
    indirect = denoise(smooth[..., 6:], normal, depth, (2, 4, 7, 1))
    radiance = emission + albedo * (smooth[..., :3] + indirect) + smooth[..., 3:6]
    return torch.relu(radiance).permute(0, 3, 1, 2).unflatten(0, (len(rooms), rs.LAYER_COUNT))
