"""Work around matching: importing configurations, validating, aligning categories and fusing."""
