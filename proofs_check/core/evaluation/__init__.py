"""Rigorous evaluation of terms as written: on boxes (`scalars`), and at exact points (`evaluator`)."""
