"""Steps about vectors and matrices: definitions are put in, and premises are matched in normal form."""
