"""Many reports at once, with an index that compares them."""
