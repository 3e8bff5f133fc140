"""Fitting and synthesis behind the built-in clips and the demo take."""
