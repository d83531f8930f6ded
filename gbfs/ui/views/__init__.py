"""The views below the Fit page's first screen. Only the open one is computed."""
