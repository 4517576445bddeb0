"""What a claim leans on, how sharp it is, and what small change would mend it."""
