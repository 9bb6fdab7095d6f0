"""One module for each command. They import the library inside `command`, to keep `--help` instant."""
