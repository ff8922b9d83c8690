"""Why two entities are linked, or are not."""

from kgstem.explanation.explanation import Explanation, explain_ids, explain_pairs
from kgstem.explanation.profiles import Profile, Profiles

__all__ = ["Explanation", "Profile", "Profiles", "explain_ids", "explain_pairs"]
