"""Memories that disagree: finding them, weighing them, and a person's choice between them."""
