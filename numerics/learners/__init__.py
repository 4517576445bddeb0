"""The learners, one family a module. `interface` says what a learner is."""
