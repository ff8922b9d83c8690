"""Link files and gold files."""
