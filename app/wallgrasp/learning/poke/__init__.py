"""Training the poke model on random pokes, and measuring how well it reaches goals."""
