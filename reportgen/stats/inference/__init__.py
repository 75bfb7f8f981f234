"""What the data establish, allowing for how the rows hang together and for the selection.

docs/claims.md gives the methods, and how well they hold.
"""
