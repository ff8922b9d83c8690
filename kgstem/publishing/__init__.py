"""Link sets in a store: publishing a difference, and taking a set out again."""

from kgstem.publishing.operations import check_destination, publish_links, unpublish_links
from kgstem.publishing.report import PublishReport

__all__ = ["PublishReport", "check_destination", "publish_links", "unpublish_links"]
