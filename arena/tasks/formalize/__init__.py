"""The command `formalize`: a model turns a description in prose into a game file."""
