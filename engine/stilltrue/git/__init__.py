"""Running git, with the etiquette of a guest."""
