/* Stretches an image or a depth map to a graph's size. */
#ifndef ROOMLIGHT_RESAMPLE_H
#define ROOMLIGHT_RESAMPLE_H

#include "platform.h"

typedef struct {
  int width, height;
} Size;

/* RGBA, with the same result as the Python host: the int8 scene graph amplifies a difference of one code. */
const char *resample_image(const uint8_t *source, Size source_size, uint8_t *target, Size size);

/* Writes the hand mask into the alpha channel of `rgba`, as sidecar/roomlight/host/outline.py computes it.
 * `logits` and `coefficients` are the `matte` graph's maps, with 1 and 4 channels. */
const char *write_hand_mask(const float *logits, const float *coefficients, Size map_size, uint8_t *rgba, Size size);

/* Bilinear among the known pixels, since steps would distort the normals. */
void resample_depth(const uint16_t *source_mm, Size source_size, float *target_m, Size size);

#endif
