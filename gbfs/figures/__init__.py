"""Plotly figures, as plain dicts that `plotly.graph_objects.Figure` accepts. None needs a running app.

Dicts, because building a validated `Figure` takes longer than a small fit does.
"""
