"""Claims as authors write them, and the audits that collect them."""
