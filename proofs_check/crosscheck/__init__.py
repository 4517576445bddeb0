"""Second opinions on what the core accepted, from tools that share no code with it."""
