"""Claims as Coq lemmas, with proofs that Coq's kernel checks (notes/coq.md)."""
