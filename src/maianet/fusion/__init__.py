"""The steps between an aligned pair and the finished picture."""
