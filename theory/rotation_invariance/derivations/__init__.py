"""The paper's closed forms, derived by SymPy. Each file then has the checker certify what SymPy found."""
