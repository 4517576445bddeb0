"""The trusted core. Search proposes; only this package accepts a proof or a witness (notes/trust.md).

Proofs reason in a logic of total functions: 1/0 is 0, and any other operation has some unspecified value
outside its domain. That a claim stays inside the domains is proved separately, and first (`domains`).
"""
