"""The pages. Each view has an address, and each change is a plain form."""
