"""Files become typed tables."""
