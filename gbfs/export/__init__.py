"""What a user takes away: tables, a script, a report and the workspace file. None needs a running app."""
