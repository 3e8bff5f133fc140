"""The built-in avatar. Units are metres, the pose is a T facing +Z, and the right limbs mirror the left."""
