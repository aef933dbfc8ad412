"""What `arena solve` prints and writes."""
