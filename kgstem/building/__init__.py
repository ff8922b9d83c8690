"""From a job file to a clean KB whose IRIs last. `build.py` has the steps in order."""
