"""What names and addresses have in common, in many languages."""
