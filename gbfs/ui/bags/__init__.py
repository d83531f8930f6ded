"""The parts of the Bags page."""
