"""The subcommands of `gbfs`. Each is light to import, so that its `--help` answers at once."""
