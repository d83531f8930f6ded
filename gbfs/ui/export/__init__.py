"""The Export view, and the way that work gets into the report and back out of a workspace file."""
