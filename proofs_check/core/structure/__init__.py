"""A normal form for sums, vectors, matrices and expectations of symbolic size.

Vectors and matrices are written out entry by entry (`entries`), which leaves sums. A term is then a
polynomial over atoms (`polynomial`, `normal`), in which sums (`sums`) and expectations (`moments`) have been
pushed inward as far as they go. Terms with one normal form are equal; the scalar rules decide the rest.
"""
