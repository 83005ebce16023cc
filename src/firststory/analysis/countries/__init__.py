"""The countries that a story is about, whether it names them or not."""
