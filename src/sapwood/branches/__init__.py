"""Branch collections that follow git."""
