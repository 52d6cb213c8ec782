"""Looking after what cannot be rebuilt, the ledger and the private history: backup, recovery and relinking."""
