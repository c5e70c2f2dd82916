"""The PyTorch modules, named as in the paper."""
