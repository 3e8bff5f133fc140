//! Faces on made-up scenes.
