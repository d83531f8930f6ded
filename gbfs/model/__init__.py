"""The scikit-learn face: it checks input, bins it, runs the engine and names the results."""
