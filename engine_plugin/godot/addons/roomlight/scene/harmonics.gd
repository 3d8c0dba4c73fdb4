@tool
extends RefCounted
## Nine spherical harmonics of RGB radiance, in the order that the proto gives.

const BAND_0 := 0.282095
const NORMALIZATIONS: PackedFloat32Array = [
	BAND_0, 0.488603, 0.488603, 0.488603, 1.092548, 1.092548, 0.315392, 1.092548, 0.546274
]
## The clamped-cosine convolution weight of each coefficient, divided by pi.
const DIFFUSE_WEIGHTS: PackedFloat32Array = [
	1.0, 2.0 / 3, 2.0 / 3, 2.0 / 3, 0.25, 0.25, 0.25, 0.25, 0.25
]
## Scales bands 1 and 2 of a lamp that is projected here, so that its irradiance is non-negative.
## The sidecar's harmonics are non-negative already, and are never windowed.
const LAMP_WINDOW := 0.863
const ICOSAHEDRON_SHORT := 0.525731
const ICOSAHEDRON_LONG := 0.850651
## With their opposites, an icosahedron: a sum over it integrates two harmonics' product exactly.
const AXES: PackedVector3Array = [
	Vector3(0, ICOSAHEDRON_SHORT, ICOSAHEDRON_LONG),
	Vector3(0, -ICOSAHEDRON_SHORT, ICOSAHEDRON_LONG),
	Vector3(ICOSAHEDRON_SHORT, ICOSAHEDRON_LONG, 0),
	Vector3(-ICOSAHEDRON_SHORT, ICOSAHEDRON_LONG, 0),
	Vector3(ICOSAHEDRON_LONG, 0, ICOSAHEDRON_SHORT),
	Vector3(ICOSAHEDRON_LONG, 0, -ICOSAHEDRON_SHORT),
]


static func evaluate_basis(d: Vector3) -> PackedFloat32Array:
	return [
		BAND_0,
		NORMALIZATIONS[1] * d.y,
		NORMALIZATIONS[2] * d.z,
		NORMALIZATIONS[3] * d.x,
		NORMALIZATIONS[4] * d.x * d.y,
		NORMALIZATIONS[5] * d.y * d.z,
		NORMALIZATIONS[6] * (3.0 * d.z * d.z - 1.0),
		NORMALIZATIONS[7] * d.x * d.z,
		NORMALIZATIONS[8] * (d.x * d.x - d.y * d.y),
	]


static func get_mean(harmonics: PackedVector3Array) -> Vector3:
	return (harmonics[0] * BAND_0).maxf(0.0)


static func scale(harmonics: PackedVector3Array, factor: Vector3) -> PackedVector3Array:
	var result := harmonics.duplicate()
	for index in 9:
		result[index] *= factor
	return result


## The radiance of a white diffuse surface with this normal.
static func evaluate_diffuse(harmonics: PackedVector3Array, normal: Vector3) -> Vector3:
	var terms := evaluate_basis(normal)
	var sum := Vector3.ZERO
	for index in 9:
		sum += harmonics[index] * (terms[index] * DIFFUSE_WEIGHTS[index])
	return sum.maxf(0.0)


## The matrix M for which [method evaluate_diffuse] is v . M v in one colour channel, where v is the
## normal with a fourth component of 1 (Ramamoorthi and Hanrahan 2001).
static func get_diffuse_quadratic_form(harmonics: PackedVector3Array, channel: int) -> Projection:
	var terms := PackedFloat32Array()
	for index in 9:
		terms.append(harmonics[index][channel] * NORMALIZATIONS[index] * DIFFUSE_WEIGHTS[index])
	return Projection(
		Vector4(terms[8], terms[4], terms[7], terms[3]),
		Vector4(0.0, -terms[8], terms[5], terms[1]),
		Vector4(0.0, 0.0, 3.0 * terms[6], terms[2]),
		Vector4(0.0, 0.0, 0.0, terms[0] - terms[6])
	)


## Projects a directional lamp that gives a facing white diffuse surface [param facing_radiance].
static func add_lamp(
	harmonics: PackedVector3Array, direction: Vector3, facing_radiance: Vector3
) -> void:
	var terms := evaluate_basis(direction)
	for index in 9:
		harmonics[index] += facing_radiance * (PI * terms[index] * (LAMP_WINDOW if index else 1.0))


## Radiance from direction d moves to direction rotation * d.
static func rotate(harmonics: PackedVector3Array, rotation: Basis) -> PackedVector3Array:
	var result := PackedVector3Array()
	result.resize(9)
	for axis in AXES:
		var source_basis := evaluate_basis(axis)
		var rotated_basis := evaluate_basis(rotation * axis)
		# Band 1 is odd and the others are even, so each axis also accounts for its opposite.
		var even_and_odd: PackedVector3Array = [Vector3.ZERO, Vector3.ZERO]
		for index in 9:
			even_and_odd[int(index > 0 and index < 4)] += harmonics[index] * source_basis[index]
		for index in 9:
			result[index] += (
				even_and_odd[int(index > 0 and index < 4)] * (rotated_basis[index] * TAU / 3.0)
			)
	return result
