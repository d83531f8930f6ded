"""Questions about a fit or a table. Each `iter_` form yields its progress, and stops when it is left."""
# ruff: noqa: F401

from gbfs.model.parameters import Settings
from gbfs.studies.bag_ladder import bag_ladder, iter_bag_ladder
from gbfs.studies.bags_alone import bags_alone, iter_bags_alone
from gbfs.studies.below import against_target, confusion, curves, held_out_predictions, reasons
from gbfs.studies.budget import best_set, iter_best_set
from gbfs.studies.compare import compare, iter_compare
from gbfs.studies.comparison import Plan
from gbfs.studies.dropping import drop_each, drop_together, iter_drop_each, iter_drop_together
from gbfs.studies.final import final_result, iter_final_result
from gbfs.studies.fit import Recipe, fit, iter_fit
from gbfs.studies.frames import recipe_for
from gbfs.studies.market import iter_market_offers, market, market_offers
from gbfs.studies.path import iter_mu_path, mu_path
from gbfs.studies.permutation import iter_permutation_test, permutation_test
from gbfs.studies.q_values import iter_q_values, q_values
from gbfs.studies.shuffled_bags import iter_shuffle_test, shuffle_test
from gbfs.studies.stability import iter_selection_stability, selection_stability
from gbfs.studies.stand_ins import iter_stand_ins, stand_ins
from gbfs.studies.standings import findings, standings
from gbfs.studies.study import Answer
from gbfs.studies.why_not import iter_why_not, why_not

# All that is imported above. Some functions, such as `fit`, hide the module that they come from.
__all__ = [name for name, held in vars().copy().items() if callable(held)]
