"""Search for goals on dependence, conditioning and concentration (notes/probability.md)."""
