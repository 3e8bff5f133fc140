"""Training of the model that `src/body/learned/model` runs. `tools/train_body.py` calls these modules in this order:

    captures, supports  BVH files into clips, with foot contacts and what bears the body's weight
    seated, scripted    generated clips of what the captures lack; `scripted_poses` has the key poses
    episodes, skeletons clips into episodes: short stretches of motion, augmented at random
    sensors             episodes into samples: what tracked devices would report
    features            samples into the network's input
    familiarity         the centroids of that input
    network, loss       the recurrent network, and how wrong its output is
    training            the optimisation loop
    export, evaluation  the file of weights, and a table of errors

`rig` describes the skeleton for all of them. A *tick* is one step of the network, which lasts 0.05 s. In the shape of
an array, a *row* is one episode of a batch. Distances are in metres, with Y up and the floor at y = 0.
"""
