//! Tests of springs.
