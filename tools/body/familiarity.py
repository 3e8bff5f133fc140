"""Clusters of the training input, by which the program knows input that is unlike it."""

import numpy as np
from scipy.cluster.vq import kmeans2, vq

from body import features, rig, sensors
from body.episodes import Library
from body.rig import Floats

CLUSTERS = 256


def _sketches(inputs: Floats) -> Floats:
    """The head's height, velocity and two axes, then the wrists."""
    devices = len(rig.DEVICES)
    vectors = inputs[:, : 6 * (devices + features.ORIENTED)].reshape(len(inputs), -1, 3)
    chosen = vectors[:, [0, devices, 2 * devices, 2 * devices + features.ORIENTED, 1, 2]]
    chosen[:, 1] *= 0.4
    return chosen.reshape(len(inputs), -1)


def fit(library: Library) -> Floats:
    """The distances between which familiarity falls from 1 to 0, then the centres."""
    episodes = library.draw(np.arange(len(library.clips)), 3000, 16)
    inputs, _ = features.encode(sensors.ideal(episodes, sensors.THREE_POINTS), episodes.offsets)
    sketches = _sketches(inputs[:, 3::3].reshape(-1, features.COUNT))
    centres, _ = kmeans2(sketches, CLUSTERS, minit="++", rng=library.random)
    usual = np.quantile(vq(sketches, centres)[1], 0.998)
    return np.concatenate([[usual, 1.5 * usual], centres.ravel()], dtype=np.float32)
