"""The interfaces Study, Analysis, Treatment and Task, and how their subclasses are found."""
