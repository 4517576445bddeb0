- id: proofs-check
  name: proofs-check gate
  description: Fail a commit that breaks the mathematics or changes a recorded claim.
  entry: proofs-check gate
  language: python
  # A deleted file can take claims with it, and pre-commit does not list deleted files.
  always_run: true
  pass_filenames: false
