"""One module per command. Each imports what is heavy inside the command itself."""
