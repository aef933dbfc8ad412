"""Plans, seating, scheduling, workers, and the job that carries out a task."""
