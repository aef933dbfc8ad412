"""Games that users write as files of payoffs or as trees."""
