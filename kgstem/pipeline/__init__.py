"""The stages joined up: a job is read, matched and resolved into a run."""
