"""The trusted core. Only this accepts a proof or a witness, or decides a status (notes/trust.md).

Proofs reason in a logic of total functions: 1/0 is 0, and any other operation has some unspecified value
outside its domain. That a claim stays inside the domains is proved separately, and first (`domains`).
"""
