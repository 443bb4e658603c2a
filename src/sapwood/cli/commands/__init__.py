"""One module per command. It has a function `command`, or a Typer `app` if it has subcommands."""
