"""Finding where the thermal view lies in the visible picture, and laying it there."""
