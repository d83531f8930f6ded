"""The board's cursor, as Python sees it."""

from gbfs.ui.components import mount


def resting_cursor() -> int | None:
    """The tree where the visitor left the cursor, or None for the whole fit.

    The calling fragment reruns when the cursor comes to rest and when a fit ends, but not during playback.
    """
    rest = mount("cursor", "cursor", on_rest_change=lambda: None).rest
    return rest["tree"] if rest else None
