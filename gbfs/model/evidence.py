"""Whether a survival target goes with its columns as a whole, where none stands out alone.

Its held-out loss forgives a fit that is too sure of itself, and so forgives a fit to noise too. Shuffles
take over the guard, and see many weak effects far more surely than a few folds with few events can.
"""

from dataclasses import replace

from gbfs.core.floor import chance_gains
from gbfs.core.scouting import Scout
from gbfs.model.problem import Problem

_SHUFFLES, _MOST_AS_HIGH = 99, 4  # a test at 5%


def lacks_evidence(problem: Problem) -> bool:
    """Whether the sum of all columns' gains is no more than shuffled targets give."""
    if not problem.target.is_censored or len(features := problem.features) == 0:
        return False
    table, settings, dependence = problem.binned.table, problem.settings, problem.dependence
    clustered, loss = dependence if dependence and dependence.has_clusters else None, problem.new_loss()
    scout = Scout(table, loss, replace(settings, max_depth=1))
    gains = scout.root_gains(features, loss.gradients, settings.cut_margin)
    if dependence:
        gains /= dependence.chance_inflation(loss) if clustered else dependence.inflation(loss)[features]
    as_high = 0
    for shuffled in chance_gains(table, features, problem.target, settings, clustered, _SHUFFLES):
        as_high += shuffled.sum() >= gains.sum()
        if as_high > _MOST_AS_HIGH:
            return True
    return False
