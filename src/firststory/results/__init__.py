"""What the Python functions return: records that know their stories, and so can be joined to them and drawn."""
