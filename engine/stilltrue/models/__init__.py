"""Clients for chat models and embedders. Each SDK is imported only when its provider was chosen."""
