"""What the inspector shows. Lists and counts come from the graph and the ledger, so no view checks a whole store."""
