"""All that knows Numba's insides. The rest of the package uses only its public interface."""
