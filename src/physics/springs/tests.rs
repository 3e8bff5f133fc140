//! Springs on small made-up rigs.
