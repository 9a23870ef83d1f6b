"""Is this Motion safe in this Scene? Plain geometry, no learning."""
