"""Training of the body model, which `src/body/model` runs."""
