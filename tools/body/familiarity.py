"""Clusters the training input with k-means, so that the program can detect input that is unlike any of it.

`src/body/learned/model/familiarity.rs` measures the distance from its input to the nearest centroid.
"""

import numpy as np
from scipy.cluster.vq import kmeans2, vq

from body import features, rig, sensors
from body.episodes import EpisodeSource
from body.rig import Floats

CENTROID_COUNT = 384
# The head's velocity is multiplied by this, so that it counts for less in a distance.
VELOCITY_SCALE = 0.4


def _cluster_points(inputs: Floats) -> Floats:
    """Picks the features to cluster: the head's height, velocity, X axis and Z axis, and then the wrists' positions."""
    devices = len(rig.DEVICES)
    # The features start with four runs of vectors: positions, velocities, X axes and Z axes. The head leads each run.
    vectors = inputs[:, : 6 * (devices + features.ORIENTED_COUNT)].reshape(len(inputs), -1, 3)
    chosen = vectors[:, [0, devices, 2 * devices, 2 * devices + features.ORIENTED_COUNT, 1, 2]]
    chosen[:, 1] *= VELOCITY_SCALE
    return chosen.reshape(len(inputs), -1)


def fit(source: EpisodeSource) -> Floats:
    """Returns two distances and then the centroids, as one flat array.

    Familiarity is 1 within the first distance of a centroid, which covers 99.8% of the input, and 0 beyond the second.
    """
    episodes = source.draw(np.arange(len(source.clips)), rows=6000, ticks=10)
    inputs, _ = features.encode(sensors.ideal(episodes, sensors.THREE_POINTS))
    # Every third tick is used, but not the first, which has no velocities.
    points = _cluster_points(inputs[:, 3::3].reshape(-1, features.COUNT))
    centroids, _ = kmeans2(points, CENTROID_COUNT, minit="++", rng=source.random)
    _, distances = vq(points, centroids)
    familiar_distance = np.quantile(distances, 0.998)
    return np.concatenate([[familiar_distance, 1.5 * familiar_distance], centroids.ravel()], dtype=np.float32)
