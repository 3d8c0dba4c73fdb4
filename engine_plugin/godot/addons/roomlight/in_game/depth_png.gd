@tool
extends RefCounted
## Reads a 16-bit greyscale PNG, which Godot's decoder would reduce to 8 bits.
##
## Its pixel data is identical to that of 8-bit grey with alpha, so the header is changed to that.

const HEADER_START := 12
const BIT_DEPTH_OFFSET := 24
const COLOR_TYPE_OFFSET := 25
const CRC_OFFSET := 29
const GREY := 0
const GREY_ALPHA := 4


## Each pixel's two channels are its low and its high byte. Null for any other kind of file.
static func read_depth(path: String) -> Image:
	var png := FileAccess.get_file_as_bytes(path)
	if png.size() < CRC_OFFSET + 4 or png[BIT_DEPTH_OFFSET] != 16 or png[COLOR_TYPE_OFFSET] != GREY:
		return null
	png[BIT_DEPTH_OFFSET] = 8
	png[COLOR_TYPE_OFFSET] = GREY_ALPHA
	# Godot exposes CRC-32 only in a gzip trailer, where it is little-endian.
	var crc := png.slice(HEADER_START, CRC_OFFSET).compress(FileAccess.COMPRESSION_GZIP).slice(
		-8, -4
	)
	crc.bswap32()
	png.encode_u32(CRC_OFFSET, crc.decode_u32(0))
	var image := Image.new()
	if image.load_png_from_buffer(png):
		return null
	var pixels := image.get_data()
	pixels.bswap16()
	return Image.create_from_data(
		image.get_width(), image.get_height(), false, Image.FORMAT_RG8, pixels
	)
