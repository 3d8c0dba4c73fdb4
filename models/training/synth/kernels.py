"""The renderer's inner loops, compiled by Numba."""

import numpy as np
from numba import njit

F = np.float32
SUPERSAMPLING = 3
BOUNCE_SAMPLE_COUNT = 6
_BLOCK_SIZE = 256
kernel = njit(cache=True, fastmath=True, error_model="numpy")


@kernel
def rasterize_faces(
    points: np.ndarray, faces: np.ndarray, width: int, height: int, fx: float, fy: float, cx: float, cy: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The nearest face, its barycentric weights and its depth at each pixel. Points are in the camera's axes."""
    nearest = np.full((height, width), -1, np.int32)
    weights = np.zeros((height, width, 3), F)
    depth = np.full((height, width), 1e9, F)
    edges = np.empty((3, 3))
    for face in range(len(faces)):
        left, right, top, bottom, behind = 1e9, -1e9, 1e9, -1e9, 0
        for corner in range(3):
            p = points[faces[face, corner]]
            if p[2] > -0.01:
                behind += 1
            else:
                u, v = cx - fx * p[0] / p[2], cy + fy * p[1] / p[2]
                left, right, top, bottom = min(left, u), max(right, u), min(top, v), max(bottom, v)
            a, b = points[faces[face, (corner + 1) % 3]], points[faces[face, (corner + 2) % 3]]
            for axis in range(3):
                i, j = (axis + 1) % 3, (axis + 2) % 3
                edges[corner, axis] = np.float64(a[i]) * b[j] - np.float64(a[j]) * b[i]
        p = points[faces[face, 0]]
        volume = p[0] * edges[0, 0] + p[1] * edges[0, 1] + p[2] * edges[0, 2]
        if behind == 3 or volume >= 0:
            continue
        if behind:
            # Tests against rays need no clipping, but the corners no longer bound the face.
            left, right, top, bottom = 0, width, 0, height
        for y in range(max(0, int(top + 0.5)), min(height, int(bottom + 0.5))):
            for x in range(max(0, int(left + 0.5)), min(width, int(right + 0.5))):
                rx, ry = (x + 0.5 - cx) / fx, (cy - y - 0.5) / fy
                w0 = edges[0, 0] * rx + edges[0, 1] * ry - edges[0, 2]
                w1 = edges[1, 0] * rx + edges[1, 1] * ry - edges[1, 2]
                w2 = edges[2, 0] * rx + edges[2, 1] * ry - edges[2, 2]
                total = w0 + w1 + w2
                if w0 <= 0 and w1 <= 0 and w2 <= 0 and total < 0 and 0.05 < volume / total < depth[y, x]:
                    nearest[y, x], depth[y, x] = face, volume / total
                    weights[y, x, 0], weights[y, x, 1], weights[y, x, 2] = w0 / total, w1 / total, w2 / total
    return nearest, weights, depth


@kernel
def choose_samples(nearest: np.ndarray, depth: np.ndarray, parts: np.ndarray, step: np.ndarray) -> np.ndarray:
    """Flat indices into a supersampled raster: all of a pixel on an outline, else its middle, negated.

    An outline is where the part changes, or the depth by more than that part's `step`, as a share of the depth.
    """
    chosen, count, width = np.empty(nearest.size, np.int32), 0, nearest.shape[1]
    for y in range(SUPERSAMPLING // 2, len(nearest), SUPERSAMPLING):
        for x in range(SUPERSAMPLING // 2, width, SUPERSAMPLING):
            part = parts[nearest[y, x]] if nearest[y, x] >= 0 else -1
            start, outline = count, False
            for j in range(y - SUPERSAMPLING // 2, y + SUPERSAMPLING // 2 + 1):
                for i in range(x - SUPERSAMPLING // 2, x + SUPERSAMPLING // 2 + 1):
                    if nearest[j, i] < 0:
                        outline |= part >= 0
                    else:
                        chosen[count] = j * width + i
                        count += 1
                        outline |= parts[nearest[j, i]] != part or abs(depth[j, i] / depth[y, x] - 1) > step[part]
            if part >= 0 and not outline:
                chosen[start], count = -(y * width + x), start + 1
    return chosen[:count]


@kernel
def splat_samples(values: np.ndarray, pixels: np.ndarray, weights: np.ndarray, size: int) -> np.ndarray:
    """(size, channels): the weighted sum of the samples in each pixel."""
    out = np.zeros((size, values.shape[1]), F)
    for i in range(len(pixels)):
        for channel in range(values.shape[1]):
            out[pixels[i], channel] += weights[i] * values[i, channel]
    return out


@kernel
def _project_onto_axis(points: np.ndarray, axis: np.ndarray) -> np.ndarray:
    x, y, z, (a, b, c) = points[0], points[1], points[2], axis
    out = np.empty(len(x), F)
    for i in range(len(x)):
        out[i] = x[i] * a + y[i] * b + z[i] * c
    return out


@kernel
def _compute_bounds(values: np.ndarray) -> tuple[float, float]:
    """In whole tenths of a millimetre, because loops over integers are vectorised and these over floats are not."""
    low, high = np.int32(2**30), np.int32(-(2**30))
    for i in range(len(values)):
        value = np.int32(values[i] * F(1e4))
        low, high = min(low, value), max(high, value)
    return low / 1e4, high / 1e4


@kernel
def _draw_back_faces(shadow: np.ndarray, u: np.ndarray, v: np.ndarray, h: np.ndarray, faces: np.ndarray) -> None:
    """Only faces that look away from the light are drawn, so that a lit surface never shadows itself."""
    column, row = (u + F(1)).clip(0, len(shadow)).astype(np.uint32), (v + F(1)).clip(0, len(shadow)).astype(np.uint32)
    # Most faces cover no texel. They are filtered without branches, which would be mispredicted.
    kept, count = np.empty(len(faces), np.uint32), 0
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        away = (u[b] - u[a]) * (v[c] - v[a]) - (v[b] - v[a]) * (u[c] - u[a]) < F(-1e-6)
        kept[count] = face
        count += (
            away & ((column[a] != column[b]) | (column[a] != column[c])) & ((row[a] != row[b]) | (row[a] != row[c]))
        )
    for face in kept[:count]:
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        ua, va, ha = u[a], v[a], h[a]
        ux, uy, vx, vy, hb, hc = u[b] - ua, v[b] - va, u[c] - ua, v[c] - va, h[b] - ha, h[c] - ha
        scale = F(1) / (ux * vy - uy * vx)
        left, right = min(column[a], column[b], column[c]), max(column[a], column[b], column[c])
        for y in range(min(row[a], row[b], row[c]), max(row[a], row[b], row[c])):
            for x in range(left, right):
                dx, dy = F(x) - ua, F(y) - va
                s, t = (dx * vy - dy * vx) * scale, (dy * ux - dx * uy) * scale
                outside = F(min(s, t, F(1) - s - t) < 0)
                shadow[y, x] = max(shadow[y, x], ha + s * hb + t * hc - outside * F(1e12))


@kernel
def trace_visibility(
    casters: np.ndarray, faces: np.ndarray, points: np.ndarray, seen: int, axes: np.ndarray, texels: int
) -> np.ndarray:
    """One visibility bit for each light and point. Points are (3, n); a light's third axis is towards it."""
    bits = np.zeros(((len(axes) + 31) // 32, points.shape[1]), np.uint32)
    shadow, last = np.empty((texels, texels), F), F(texels - 1)
    for light in range(len(axes)):
        u, v, h = (
            _project_onto_axis(casters, axes[light, 0]),
            _project_onto_axis(casters, axes[light, 1]),
            _project_onto_axis(casters, axes[light, 2]),
        )
        pu, pv, ph = (
            _project_onto_axis(points, axes[light, 0]),
            _project_onto_axis(points, axes[light, 1]),
            _project_onto_axis(points, axes[light, 2]),
        )
        for cast, lit in ((u, pu), (v, pv)):
            # The map spans only where casters and the first `seen` points overlap, with an empty border for the rest.
            (a, b), (c, d) = _compute_bounds(cast), _compute_bounds(lit[:seen])
            low, high = F(max(a, c)), F(min(b, d))
            scale = F(texels - 4) / np.maximum(high - low, F(1e-3))
            for values in (cast, lit):
                for i in range(len(values)):
                    values[i] = (values[i] - low) * scale + F(1.5)
        shadow[:] = -1e9
        _draw_back_faces(shadow, u, v, h, faces)
        row, bit = bits[light // 32], np.uint32(1 << light % 32)
        for i in range(len(ph)):
            x, y = np.uint32(min(max(pu[i] + F(0.5), F(0)), last)), np.uint32(min(max(pv[i] + F(0.5), F(0)), last))
            row[i] |= bit * np.uint32(shadow[y, x] <= ph[i])
    return bits


@kernel
def shade_samples(
    normals: np.ndarray,
    to_eye: np.ndarray,
    bits: np.ndarray,
    alpha: np.ndarray,
    reflectance: np.ndarray,
    lights: np.ndarray,
    power: np.ndarray,
    bend: float,
) -> np.ndarray:
    """(n, 6): diffuse shading and GGX highlights, in RGB. `bend` darkens grazing light; at 0 it is Lambert's law."""
    out, flat, curved = np.empty((normals.shape[1], 6), F), F((1 - bend) / (1 - bend / 3)), F(bend / (1 - bend / 3))
    # Pixels go through in blocks that stay in the first-level cache for all the lights.
    given, sums = np.zeros((9, _BLOCK_SIZE), F), np.empty((6, _BLOCK_SIZE), F)
    seen = np.zeros((len(bits), _BLOCK_SIZE), np.uint32)
    for start in range(0, normals.shape[1], _BLOCK_SIZE):
        count = min(_BLOCK_SIZE, normals.shape[1] - start)
        for i in range(count):
            for axis in range(3):
                given[axis, i], given[3 + axis, i] = normals[axis, start + i], to_eye[axis, start + i]
            given[6, i] = given[0, i] * given[3, i] + given[1, i] * given[4, i] + given[2, i] * given[5, i]
            given[7, i], given[8, i] = alpha[start + i], reflectance[start + i]
            for word in range(len(bits)):
                seen[word, i] = bits[word, start + i]
        sums[:] = 0
        for light in range(len(lights)):
            red, green, blue = power[light, 0] / F(np.pi), power[light, 1] / F(np.pi), power[light, 2] / F(np.pi)
            if green <= 0:
                continue
            lx, ly, lz = lights[light, 0], lights[light, 1], lights[light, 2]
            row, bit = seen[light // 32], np.uint32(1 << light % 32)
            for i in range(_BLOCK_SIZE):
                facing = max(given[0, i] * lx + given[1, i] * ly + given[2, i] * lz, F(0))
                lit = facing if np.uint32(row[i] & bit) else F(0)
                nv, halfway, a = max(given[6, i], F(0.05)), max(lit + given[6, i], F(0)), given[7, i]
                half2 = max(F(2) + F(2) * (given[3, i] * lx + given[4, i] * ly + given[5, i] * lz), F(1e-2))
                spread = min(halfway * halfway, half2) * (a * a - F(1)) + half2
                graze = F(1) - F(0.5) * np.sqrt(half2)
                fresnel = given[8, i] + (F(1) - given[8, i]) * graze * graze * graze * graze * graze
                masking = F(2) * (F(2) * lit * nv * (F(1) - a) + (lit + nv) * a)
                glossy = lit * fresnel * a * a * half2 * half2 / max(spread * spread * masking, F(1e-12))
                matte = lit * (flat + curved * lit)
                sums[0, i] += matte * red
                sums[1, i] += matte * green
                sums[2, i] += matte * blue
                sums[3, i] += glossy * red
                sums[4, i] += glossy * green
                sums[5, i] += glossy * blue
        for i in range(count):
            # A smoothed normal may face away from the eye, where it would sparkle.
            fade = min(max(F(0.6) + F(8) * given[6, i], F(0)), F(1))
            for channel in range(3):
                out[start + i, channel], out[start + i, 3 + channel] = sums[channel, i], fade * sums[3 + channel, i]
    return out


@kernel
def find_bounces(points: np.ndarray, normals: np.ndarray, areas: np.ndarray, occlusion: np.ndarray) -> np.ndarray:
    """(n, BOUNCE_SAMPLE_COUNT): patches sampled by form factor. They are the last of the (3, n) `points`."""
    first = points.shape[1] - len(areas)
    x, y, z = points[0, first:], points[1, first:], points[2, first:]
    a, b, c = normals[0, first:], normals[1, first:], normals[2, first:]
    found, form_factors = np.zeros((len(occlusion), BOUNCE_SAMPLE_COUNT), np.int32), np.empty(len(areas), F)
    for i in np.flatnonzero(occlusion):
        px, py, pz, nx, ny, nz = points[0, i], points[1, i], points[2, i], normals[0, i], normals[1, i], normals[2, i]
        total = F(0)
        for j in range(len(areas)):
            dx, dy, dz = x[j] - px, y[j] - py, z[j] - pz
            squared_distance = dx * dx + dy * dy + dz * dz + F(0.3) * areas[j]
            facing = max(dx * nx + dy * ny + dz * nz, F(0)) * max(-(dx * a[j] + dy * b[j] + dz * c[j]), F(0))
            form_factors[j] = facing * areas[j] / (squared_distance * squared_distance)
            total += form_factors[j]
        if total < 1e-4:
            found[i] = i
            continue
        j, cumulative, offset = 0, form_factors[0], i * 0.618 % 1
        for bounce in range(BOUNCE_SAMPLE_COUNT):
            while cumulative < total * (bounce + offset) / BOUNCE_SAMPLE_COUNT and j < len(areas) - 1:
                j += 1
                cumulative += form_factors[j]
            found[i, bounce] = first + j
    return found


@kernel
def add_indirect_light(
    direct: np.ndarray, albedo: np.ndarray, occlusion: np.ndarray, bounces: np.ndarray
) -> np.ndarray:
    """Diffuse shading (n, 3) including the light that occluders reflect."""
    leaving = albedo * direct / (F(1) - albedo * occlusion.reshape(-1, 1) * F(0.8))
    out = direct.copy()
    for i in np.flatnonzero(occlusion):
        for j in bounces[i]:
            for channel in range(3):
                out[i, channel] += leaving[j, channel] * occlusion[i] * F(1 / BOUNCE_SAMPLE_COUNT)
    return out


@kernel
def sample_albedo(
    parts: np.ndarray, local: np.ndarray, patterns: np.ndarray, chosen: np.ndarray, maps: np.ndarray, tones: np.ndarray
) -> np.ndarray:
    """Albedo (n, 3): each part's pattern, projected through the solid, blends its two tones."""
    albedo = np.empty((len(parts), 3), F)
    wrap = patterns.shape[1] - 1
    for i in range(len(parts)):
        part = parts[i]
        m, pattern = maps[part], patterns[chosen[part]]
        u = m[0, 0] * local[i, 0] + m[0, 1] * local[i, 1] + m[0, 2] * local[i, 2] + m[0, 3]
        v = m[1, 0] * local[i, 0] + m[1, 1] * local[i, 1] + m[1, 2] * local[i, 2] + m[1, 3]
        x, y = int(np.floor(u)), int(np.floor(v))
        s, t = u - x, v - y
        upper = pattern[y & wrap, x & wrap] * (1 - s) + pattern[y & wrap, (x + 1) & wrap] * s
        lower = pattern[(y + 1) & wrap, x & wrap] * (1 - s) + pattern[(y + 1) & wrap, (x + 1) & wrap] * s
        mix = upper * (1 - t) + lower * t
        for channel in range(3):
            albedo[i, channel] = tones[part, 0, channel] * (1 - mix) + tones[part, 1, channel] * mix
    return albedo
