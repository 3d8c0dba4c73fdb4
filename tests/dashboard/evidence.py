import numpy as np

from roomlight.lighting import CueEstimate
from tests.server.scripted import create_lamp_lighting


def create_evidence(direction, confidence):
    """Returns a cue's estimate of one lamp in `direction`."""
    return CueEstimate(create_lamp_lighting(direction).panorama, np.array(direction, float), confidence)
