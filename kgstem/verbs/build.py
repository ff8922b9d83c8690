"""From feeds to a published KB, as a job file says."""

from kgstem.arguments import verb
from kgstem.building.build import build_kb
from kgstem.building.job_file import read_job_file
from kgstem.building.result import Build
from kgstem.files import FilePath
from kgstem.options import AllowRemoval


@verb
def build(job: FilePath, *, dry_run: bool = False, allow_removal: AllowRemoval = False) -> Build:
    """Read the job's sources, match, fuse and validate them, write the KB and a report, and publish what differs.

    Each entity keeps its IRI from build to build. The result prints as a summary, and has `changes`, `counts`,
    `members`, `violations` and `to_graph()`. A build that stops has changed nothing, unless the store failed while it
    was being written to; the next build then completes it.
    """
    return build_kb(read_job_file(job), dry_run, allow_removal)
