"""Machine instructions that Numba does not offer, each with a Python body for runs without the JIT."""
