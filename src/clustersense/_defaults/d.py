# --- Explaining: which features are reasons ---

EXACT_MEDIAN_ROWS = 1_000_000  # of a remote table. Taste: an exact median fetches its whole bin
LEAST_SHARE_OF_TOP_JSD = 0.1  # Taste: a far weaker feature is no reason, however certain it is
SPARE_REASONS = 40  # further features looked at. Taste: some will be near-duplicates of others
CONTRAST_REASONS = 3  # Taste: as many as a cluster's own sentence gives
SLIGHT_BELOW_JSD = 0.05  # Taste: below this, "distinct" would overstate it
ROUGH_BELOW_ROWS = 30  # Taste: the usual line between a small sample and a large one
LONGEST_CLUSTER_NAME = 48  # characters. Taste: it fits a table's cell

# Taste: a sentence gives a rule only if no single feature is strong, and the rule clearly is.
COMBINATION_BELOW_JSD = 0.25
COMBINATION_LEAST_QUALITY = 0.75  # of both precision and coverage
COMBINATION_MOST_CLUSTERS = 60  # Taste: each may take a rule search, and `explain` must be quick

# --- Explaining: near-duplicate features ---

DUPLICATE_CHECK_ROWS = 3000  # Taste: plenty to tell a high correlation
DUPLICATE_LEAST_ROWS = 10  # Taste: fewer rows agree by chance
DUPLICATE_LEAST_PRESENT = 0.5  # the share of rows with both values. Taste: most of them
DUPLICATE_CORRELATION = 0.9  # of ranks, overall. Taste: the second then adds little
DUPLICATE_CORRELATION_WITHIN = 0.8  # inside the clusters. Taste: a narrower range lowers it
DUPLICATE_SAME_ROWS = 0.95  # the correlation of two reasons' rows. Taste: all but identical
BANDING_MOST_BANDS = 25  # Taste: more than people cut a column into
BANDING_ROWS_PER_BAND = 10  # Taste: with fewer, any column looks like bands of another
BANDING_STRAY_SHARE = 0.01  # of rows, in the wrong band. Taste: allows for rounding at the cuts

# --- Explaining: the shape of a difference. All are taste: they choose words, and no figure ---

SHAPE_RANK_GROUPS = 6  # few enough that chance adds little to their divergence
SHAPE_SHARE_OF_JSD = 0.6  # the part of a divergence that a description must account for
SHAPE_MOST_LEVELS = 3  # named in one phrase
SHAPE_NEXT_LEVEL_EXCESS = 0.5  # of the first level's excess, for another to be named with it
SHAPE_ABSENCE_FACTOR = 2  # how much more an absent level must say, as it is harder to picture
SHAPE_DOMINANT_SHARE = 0.8  # levels that hold this much of a cluster are named in any case
SPIKE_LEAST_ROWS = 3  # fewer rows on one value are a coincidence
SPIKE_SHARE_INSIDE = 0.25  # of the cluster's rows on one value, for it to be named
SPIKE_SHARE_OUTSIDE = 0.5  # the same, for a value that the cluster lacks
SHAPE_LEAST_RANK_EFFECT = 0.03  # squared, over the JSD; below it, neither shift nor spread
SHAPE_SHIFT_OVER_SPREAD = 0.8  # below 1, as "higher" is easier to read than "more spread"
DIP_DENSITY_RATIO = 0.6  # a side this much thinner in the middle lies at the extremes
DIP_SHARE_ON_VALUE = 0.05  # the same, where the other side is a single value
MEDIAN_SHARE_OF_BEST_CUT = 0.25  # of the best threshold's JSD, for medians to be the evidence
RANGE_MOST_TIED = 0.15  # with more rows on one value, "8 in 10" would be untrue
RANGE_LEAST_RATIO = 1.25  # two ranges closer in width look the same
RARELY_BELOW_SHARE = 0.15  # "rarely", if it is also under half the other side's share

# --- Explaining: rules ---

RULE_MOST_CONDITIONS = 4  # Taste: as many as a reader can hold in mind
RULE_MOST_FEATURES = 30  # the strongest by JSD. Taste: bounds the search on a wide table
RULE_FITTING_ROWS = 1500  # on each side. Taste: enough to place four thresholds
RULE_BEAM_WIDTH = 8  # Taste: bounds the search
RULE_BRANCHES = 2  # extensions kept of each term in the beam. Taste: so that no term fills it
RULE_RECALL_WEIGHT = 0.7  # β² of the F-score. Taste: a rule should above all be right
RULE_CONDITION_COST = 0.008  # the F-score that a further condition must earn. Taste: short rules
RULE_OR_COST = 0.02  # Taste: an OR is harder to read than an AND
RULE_MOST_LEVELS = 5  # in one condition. Taste: a longer list is not read
RULE_SINGLE_LEVELS = 25  # tried alone, per column. Taste: bounds the search
RULE_LEAST_LEVEL_SHARE = 0.004  # of the rows. Taste: a rarer level fits noise
RULE_LEAST_LIFT = 0.05  # precision above the cluster's share. Taste: less is of no use

# --- Explaining: outcomes, example rows and the profile table ---

OUTCOME_SIGNIFICANCE = 0.05  # Taste: the customary level
OUTCOME_MOST_LEVELS = 8  # Taste: each level takes a table of its own
EXAMPLE_SEARCH_ROWS = 5000  # Taste: all their distances take under a second
TYPICAL_ROWS = 3  # Taste: with the borderline rows, five to a cluster
BORDERLINE_ROWS = 2
QUOTED_FEATURES = 5  # Taste: what fits across a page
QUOTED_CHARACTERS = 200  # of a text. Taste: two lines
PROFILE_TABLE_FEATURES = 200  # Taste: a wider sheet is not read

# --- What a page shows. All are taste: what can be read at a glance. The JSON has everything ---

SHOWN_CLUSTERS = 60
SHOWN_CLUSTERS_IN_GRID_PLOT = 50
SHOWN_CLUSTERS_IN_COMPARISON = 50
SHOWN_CLUSTERS_IN_TERMINAL_COMPARISON = 10
SHOWN_CLUSTERS_PER_TABLE = 10  # as columns
SHOWN_GRID_FEATURES = 15
SHOWN_DISTRIBUTIONS = 6  # per cluster
SHOWN_CANDIDATES = 5
SHOWN_BARS = 7
HISTOGRAM_BINS = (12, 30)  # the fewest and the most
HISTOGRAM_TAIL = 0.004  # the share of rows, at each end, that is gathered into the end bin
HISTOGRAM_ZERO_SPIKE = 0.3  # a larger share of zeros would flatten the rest, so it stands apart
HISTOGRAM_LOG_RATIO = 20  # of the highest value to the median, above which the axis is logarithmic
HISTOGRAM_SMOOTH_STEPS = 5  # with fewer whole values per bar, bars of uneven counts look combed
PROJECTION_FAITHFUL_SHARE = 0.995  # of the variance; a map that keeps less says so
