#include "resample.h"

enum { RGBA = 4, ALPHA = 3, WEIGHT_SCALE = 2048 };
/* Logits are upsampled as bytes. Only those within the band around the outline are refined. */
enum { ZERO_CODE = 128, CODES_PER_LOGIT = 12, BAND_CODES = 3 * CODES_PER_LOGIT, ALPHA_PER_LOGIT = 100 };

/* The two source pixels around one target pixel's centre, on one axis. */
typedef struct {
  int indices[2];
  int weights[2]; /* They sum to WEIGHT_SCALE. */
} Taps;

static Taps compute_taps(int index, int target_length, int source_length) {
  float position = (index + 0.5) * source_length / target_length - 0.5;
  int first = position < 0 ? -1 : (int)position, weight = rintf((position - first) * WEIGHT_SCALE);
  int second = first + 1 < source_length ? first + 1 : first;
  return (Taps){{first < 0 ? 0 : first, second}, {WEIGHT_SCALE - weight, weight}};
}

/* OpenCV's fixed-point bilinear filter, with its rounding. A single channel goes to the target's alpha. */
static void resize_bilinear(const uint8_t *source, Size source_size, int channel_count, uint8_t *target, Size size) {
  Taps column_taps[size.width];
  for (int x = 0; x < size.width; x++) column_taps[x] = compute_taps(x, size.width, source_size.width);
  for (int y = 0; y < size.height; y++) {
    Taps rows = compute_taps(y, size.height, source_size.height);
    for (int x = 0; x < size.width; x++) {
      Taps columns = column_taps[x];
      uint8_t *pixel = target + ((size_t)y * size.width + x + 1) * RGBA - channel_count;
      for (int channel = 0; channel < channel_count; channel++) {
        int sum = 2;
        for (int tap = 0; tap < 2; tap++) {
          const uint8_t *row = source + (size_t)rows.indices[tap] * source_size.width * channel_count + channel;
          int row_sum = columns.weights[0] * row[columns.indices[0] * channel_count] +
                        columns.weights[1] * row[columns.indices[1] * channel_count];
          sum += rows.weights[tap] * (row_sum >> 4) >> 16;
        }
        pixel[channel] = sum >> 2;
      }
    }
  }
}

const char *resample_image(const uint8_t *source, Size source_size, uint8_t *target, Size size) {
  if (source_size.width == size.width && source_size.height == size.height) {
    memcpy(target, source, (size_t)size.width * size.height * RGBA);
  } else if (source_size.width <= 2.5 * size.width) {
    resize_bilinear(source, source_size, RGBA, target, size);
  } else {
    Size double_size = {2 * size.width, 2 * size.height};
    uint8_t *intermediate = calloc((size_t)double_size.width * double_size.height, RGBA);
    if (!intermediate) return OUT_OF_MEMORY;
    resize_bilinear(source, source_size, RGBA, intermediate, double_size);
    resize_bilinear(intermediate, double_size, RGBA, target, size);
    free(intermediate);
  }
  return NULL;
}

static uint8_t clamp_to_byte(float value) { return value >= 255 ? 255 : value > 0 ? value : 0; }

/* a . sRGB + b, with the coefficients interpolated at the pixel. */
static float compute_logit_offset(const float *coefficients, int map_width, Taps rows, Taps columns,
                                  const uint8_t *rgb) {
  float sum = 0;
  for (int row = 0; row < 2; row++)
    for (int column = 0; column < 2; column++) {
      const float *texel = coefficients + (rows.indices[row] * map_width + columns.indices[column]) * RGBA;
      float offset = (texel[0] * rgb[0] + texel[1] * rgb[1] + texel[2] * rgb[2]) / 255 + texel[3];
      sum += offset * rows.weights[row] * columns.weights[column];
    }
  return sum / (WEIGHT_SCALE * WEIGHT_SCALE);
}

const char *write_hand_mask(const float *logits, const float *coefficients, Size map_size, uint8_t *rgba, Size size) {
  uint8_t *codes = calloc(map_size.width, map_size.height);
  if (!codes) return OUT_OF_MEMORY;
  for (int index = 0; index < map_size.width * map_size.height; index++)
    codes[index] = clamp_to_byte(rintf(ZERO_CODE + CODES_PER_LOGIT * logits[index]));
  resize_bilinear(codes, map_size, 1, rgba, size);
  free(codes);
  for (int y = 0; y < size.height; y++)
    for (int x = 0; x < size.width; x++, rgba += RGBA) {
      int code = rgba[ALPHA] - ZERO_CODE;
      rgba[ALPHA] = code > 0 ? 255 : 0;
      if (code <= -BAND_CODES || code >= BAND_CODES) continue;
      Taps rows = compute_taps(y, size.height, map_size.height), columns = compute_taps(x, size.width, map_size.width);
      float offset = compute_logit_offset(coefficients, map_size.width, rows, columns, rgba);
      rgba[ALPHA] = clamp_to_byte(ZERO_CODE + ALPHA_PER_LOGIT * ((float)code / CODES_PER_LOGIT + offset));
    }
  return NULL;
}

void resample_depth(const uint16_t *source_mm, Size source_size, float *target_m, Size size) {
  Taps column_taps[size.width];
  for (int x = 0; x < size.width; x++) column_taps[x] = compute_taps(x, size.width, source_size.width);
  for (int y = 0; y < size.height; y++) {
    Taps rows = compute_taps(y, size.height, source_size.height);
    for (int x = 0; x < size.width; x++) {
      Taps columns = column_taps[x];
      float total_mm = 0, known_weight = 0;
      for (int row = 0; row < 2; row++)
        for (int column = 0; column < 2; column++) {
          float depth_mm = source_mm[(size_t)rows.indices[row] * source_size.width + columns.indices[column]];
          float weight = depth_mm ? rows.weights[row] * columns.weights[column] : 0;
          total_mm += weight * depth_mm;
          known_weight += weight;
        }
      *target_m++ = 2 * known_weight > WEIGHT_SCALE * WEIGHT_SCALE ? total_mm / known_weight / 1000 : 0;
    }
  }
}
