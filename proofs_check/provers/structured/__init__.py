"""Search for goals with sums, arrays, quantifiers or expectations: it reduces them to scalar goals."""
