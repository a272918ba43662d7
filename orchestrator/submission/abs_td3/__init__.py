"""ABS-TD3 (Voulgaridis et al., Internet of Things, 2025). Equation numbers are the paper's.

`settings`, `trained`, `environment` and `replay` need only NumPy. The rest needs PyTorch.
"""
