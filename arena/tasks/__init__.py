"""The commands, with a module or a folder for each."""
