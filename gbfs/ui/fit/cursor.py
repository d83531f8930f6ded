"""The board's cursor, as Python sees it."""

from gbfs.studies.story import Story
from gbfs.ui.components import mount


def resting_cursor(story: Story | None) -> int | None:
    """The tree where the visitor left the cursor, or the last tree until they have touched it.

    The calling fragment reruns when the cursor comes to rest and when a fit begins or ends, but not during
    playback. The answer is None while a fit runs, and until the first screen has been drawn.
    """
    rest = mount("cursor", "cursor", on_rest_change=lambda: None).rest
    if not rest or story is None or story.stop_reason is None:
        return None
    return story.trees if rest["tree"] is None else min(rest["tree"], story.trees)
