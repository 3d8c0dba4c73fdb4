"""The scene cue: a pretrained encoder and a decoder that predict the light from a whole frame."""
