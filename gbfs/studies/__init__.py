"""Questions about a fit or a table, as plain functions that return tables."""
