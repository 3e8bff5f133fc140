//! What fuzzing has found, each rebuilt from the little that mattered.
