"""The poke skill: moves an object to a goal, after Agrawal et al., Learning to Poke by Poking."""
