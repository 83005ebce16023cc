"""The queries behind coverage."""
