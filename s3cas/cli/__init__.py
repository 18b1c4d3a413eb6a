"""The `s3cas` command. Each module adds its subcommands, and imports their work only when run."""
