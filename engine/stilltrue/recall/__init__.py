"""Finding memories: the lanes, their fusion, and what is worth an agent's attention."""
