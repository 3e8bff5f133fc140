"""Fitting and synthesis behind the built-in clips and the demo take.

    skeleton, pose    the joints; poses as named channels, and the IK that turns those into joint rotations
    bvh, cycles       reading motion capture, and cutting it into step cycles, for `tools/fit_gaits.py`
    curves            the average cycles as Fourier series, which `gaits.json` stores
    gaits, feet       walks and runs built from those averages, with planted feet
    envelope          smooth corrections, for `gaits` and `feet`
    postures          the poses that are held in place, and the wave
    keyed, get_ups    animation from key poses, and the key poses of getting up
    route             the path that the demo's person walks

A *phase* is the share of a cycle that has passed, from 0 to 1. A cycle is two steps. A foot's *stance* lasts from its
*strike* on the floor until it lifts, and its *swing* is the rest. Arrays have one entry for each frame along axis 0.
"""
