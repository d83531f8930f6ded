"""GBFS's tree growing in plain NumPy: every feature, every cut, every node, and no shortcut."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.stats import rankdata


class PlainPrices:
    def __init__(self, mu, cap, own, bags=(), bag_costs=(), floor=0.0, toll=0.0):
        self.floor, self.toll, self.inflation = floor, toll, None
        self.mu, self.cap, self.bags = mu, cap, [set(members) for members in bags]
        self.costs = {("feature", f): cost for f, cost in enumerate(own)}
        self.costs |= {("bag", b): cost for b, cost in enumerate(bag_costs)}
        self.trees = dict.fromkeys(self.costs, 0)
        self.in_tree = set()

    def asking(self, account):
        share = min(self.trees[account] + 1, self.cap) - min(self.trees[account], self.cap)
        return 0.0 if account in self.in_tree else self.mu * self.costs[account] * share

    def accounts(self, f):
        bags = [("bag", b) for b, members in enumerate(self.bags) if f in members]
        return [("feature", f), *sorted(bags, key=self.asking)[:1]]

    def price(self, f):
        return sum(self.asking(account) for account in self.accounts(f))

    def hurdle(self, f, is_cut=True):
        unused = [self.trees[account] == 0 and account not in self.in_tree for account in self.accounts(f)]
        if not unused[0]:
            return self.price(f)
        barred = unused[-1] or self.costs["feature", f] > 0
        floor = self.floor and self.floor + is_cut * self.toll
        sizes = [len(self.bags[b]) for kind, b in self.accounts(f) if kind == "bag"]
        rider = min(2 / 3 * self.toll * np.log(max([1, *sizes])), self.mu)
        return max(self.price(f), floor * barred, rider) * (
            1 if self.inflation is None else self.inflation[f]
        )

    def precedence(self, f):
        in_use = self.trees["feature", f] > 0 or ("feature", f) in self.in_tree
        return not in_use, len(self.accounts(f)) == 1, f

    def close_tree(self):
        for account in self.in_tree:
            self.trees[account] += 1
        self.in_tree = set()


def term(g, h):
    return (g.sum(axis=1) ** 2 / (h.sum(axis=1) + 1)).sum() / 2


def candidates(codes, gap, categorical, g, h):
    """Yield each way to send rows left, and what is taken off its gain."""
    if categorical:
        levels = np.unique(codes)
        sums = np.array([[g[:, codes == c].sum(axis=1), h[:, codes == c].sum(axis=1)] for c in levels])
        parents = g.sum(axis=1) ** 2 / (h.sum(axis=1) + 1)
        leader = np.argmax((sums[:, 0] ** 2 / (sums[:, 1] + 1)).sum(axis=0) - parents)
        levels = levels[np.argsort(sums[:, 0, leader] / (sums[:, 1, leader] + 1), kind="stable")]
        for size in range(1, len(levels)):
            yield np.isin(codes, levels[:size]), (len(levels) - 2) / 2
    else:
        yield from ((codes <= cut, 0) for cut in range(gap))
        yield from (((codes <= cut) | (codes == gap), 0) for cut in range(gap))


def best_split(codes, gap, categorical, g, h, min_leaf, precision, toll):
    best = -np.inf, None, 0
    least = h.sum() * (min_leaf - 0.5) / len(codes)
    for left, chance in candidates(codes, gap, categorical, g, h):
        chance += toll
        if min(h[:, left].sum(), h[:, ~left].sum()) >= least:
            children = term(g[:, left], h[:, left]) + term(g[:, ~left], h[:, ~left])
            gain = precision * (children - term(g, h)) - chance
            if gain > best[0] + 1e-10:
                best = gain, left, chance
    return best


def tied_residuals(residuals):
    """Centred, and those within 4% of each other tie."""
    mantissa, exponent = np.frexp(residuals - residuals.mean())
    return np.ldexp(np.trunc(32 * mantissa), exponent)


def robust_gain(residuals, left):
    """z² / 2 on ranks, or Chernoff's bound less 3."""
    tied = tied_residuals(residuals)
    tied, share = tied - tied.mean(), left.mean()
    bound = -minimize_scalar(
        lambda t: np.logaddexp(np.log1p(-share), np.log(share) + t * tied).sum() - t * tied[left].sum(),
        bounds=(-50, 50),
    ).fun
    return max(len(left) * np.corrcoef(rankdata(tied), left)[0, 1] ** 2 / 2, bound - 3)


def grow(codes, columns, g, h, prices, depth, min_leaf, variance=None):
    """Return {node: (feature, gain, price, rows)} and each row's Newton step. `variance` marks regression."""
    splits, steps = {}, np.zeros_like(g)
    level = {0: np.arange(codes.shape[1])}
    for _ in range(depth):
        offers, owing = {}, -prices.toll if 0 in level and depth > 1 else 0
        for node, rows in level.items():
            for f, column in enumerate(columns):
                kind = column["bins"], column["categorical"]
                offers[node, f] = best_split(
                    codes[f, rows], *kind, g[:, rows], h[:, rows], min_leaf, 1 / (variance or 1), prices.toll
                )
        below = {}
        while net := {
            key: round(offer[0] - prices.price(key[1]), 9)
            for key, offer in offers.items()
            if offer[0] > (prices.hurdle(key[1]) or owing) + 1e-9
        }:
            node, f = min(net, key=lambda key: (-net[key], key[0], prices.precedence(key[1])))
            (gain, left, chance), price, rows = offers.pop((node, f)), prices.price(f), level[node]
            if variance and (hurdle := prices.hurdle(f)) and robust_gain(g[0, rows], left) - chance <= hurdle:
                continue
            splits[node] = f, gain, price, len(rows)
            prices.in_tree.update(prices.accounts(f))
            below[2 * node + 1], below[2 * node + 2] = rows[left], rows[~left]
            offers = {key: offer for key, offer in offers.items() if key[0] != node}
        for rows in (rows for node, rows in level.items() if node not in splits):
            steps[:, rows] = -g[:, rows].sum(axis=1, keepdims=True) / (
                h[:, rows].sum(axis=1, keepdims=True) + 1
            )
        level = dict(sorted(below.items()))
    for rows in level.values():
        steps[:, rows] = -g[:, rows].sum(axis=1, keepdims=True) / (h[:, rows].sum(axis=1, keepdims=True) + 1)
    return splits, steps


def slope(codes, columns, positions, g, h, prices, variance=None):
    """The best slope, as `grow` gives a tree."""
    best, most = ({}, None), 0
    for f in sorted(np.flatnonzero(~columns["categorical"]), key=prices.precedence):
        known = codes[f] < columns[f]["bins"]
        s = positions.take(columns[f]["first"] + codes[f].astype(int), mode="clip").astype(float)
        s = known * (
            s - (h * s)[:, known].sum(axis=1, keepdims=True) / h[:, known].sum(axis=1, keepdims=True)
        )
        pull, curvature = (s * g).sum(axis=1, keepdims=True), (s * s * h).sum(axis=1, keepdims=True) + 1
        gain, hurdle = (pull**2 / curvature).sum() / 2 / (variance or 1), prices.hurdle(f, is_cut=False)
        by_rank = len(known) * np.corrcoef(rankdata(tied_residuals(g[0])), s[0])[0, 1] ** 2 / 2
        if gain > hurdle and (by_rank > hurdle or not variance) and gain - prices.price(f) > most + 1e-9:
            mean = g.sum(axis=1, keepdims=True) / (h.sum(axis=1, keepdims=True) + 1)
            best = {0: (f, gain, prices.price(f), len(known))}, -mean - s * pull / curvature
            most = gain - prices.price(f)
    return best


def take_round(table, g, h, prices, depth, min_leaf, variance, slopes):
    """The better of the two, by net gain."""
    offers = [slope(table.codes, table.columns, table.positions, g, h, prices, variance)] if slopes else []
    offers.insert(0, grow(table.codes, table.columns, g, h, prices, depth, min_leaf, variance))
    best = max(offers, key=lambda offer: sum(gain - price for _, gain, price, _ in offer[0].values()))
    if best is not offers[0]:
        prices.in_tree = set()
        prices.in_tree = set(prices.accounts(best[0][0][0]))
    prices.close_tree()
    return best


def design_effect(column, residuals, groups):
    """How many times more their product varies over shuffles of equal groups than over those of rows."""
    n, n_groups = len(groups), groups.max() + 1
    between = [
        np.var((np.bincount(groups, v) / np.bincount(groups))[groups]) / np.var(v)
        for v in (column, residuals)
    ]
    return n * (np.prod(between) / n_groups + np.prod(np.subtract(1, between)) / (n - n_groups))
