"""What is wrong within a store, whatever the repository says. It changes no file and asks no model."""
