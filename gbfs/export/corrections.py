"""Why work that 0.2.0 saved may give another result today, though it opens with the settings that it had."""

from gbfs.studies.fit import Recipe
from gbfs.words import joined


def corrections(recipe: Recipe) -> str:
    """The corrected rules that bear on this fit, as a sentence. Empty if none does."""
    dataset, settings, rules = recipe.dataset, recipe.settings, []
    respects = {
        "costs": recipe.bags.has_costs,
        "groups": dataset.groups is not None,
        "time": dataset.times is not None,
    }
    is_at_floor = settings.mu == "auto" and not settings.is_counted
    if is_at_floor and (heeded := [name for name, applies in respects.items() if applies]):
        rules.append(f"the noise floor now respects {joined(heeded)}")
    if not dataset.task.has_classes:
        rules.append("the test against outlying rows is gentler")
    return f"The result may differ from that of 0.2.0: {', and '.join(rules)}." if rules else ""
