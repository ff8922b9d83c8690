"""Run every benchmark, or those named, each in a process of its own: `python -m benchmarks [NAME ...]`."""

import subprocess
import sys

NAMES = (
    "tasks people places events long_events abox graphs stem text speed skew reading tables formats stores cluster "
    "building publishing review labels reconciliation"
).split()

if unknown := set(sys.argv[1:]) - set(NAMES):
    sys.exit(f"There is no benchmark {unknown.pop()}. There are: {', '.join(NAMES)}.")
failed = [name for name in sys.argv[1:] or NAMES if subprocess.call([sys.executable, "-m", f"benchmarks.{name}"])]
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
