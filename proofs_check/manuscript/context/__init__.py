"""What is known at each step: from annotations, from the text, and from the lines above."""
