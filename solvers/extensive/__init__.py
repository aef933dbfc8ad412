"""Games in extensive form. Any game whose moves and chances can be listed is one."""
