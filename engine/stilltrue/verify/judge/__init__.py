"""Asking a model about what code could not settle, once it has earned trust."""
