"""The built-in avatar. It is modelled in metres, in a T-pose facing +Z; only its left limbs are, and then mirrored."""
