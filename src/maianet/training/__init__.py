"""Training, and turning a trained network into a model file."""
