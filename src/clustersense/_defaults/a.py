# --- Clustering families ---

# A family is fitted on at most this many rows, and the others take their nearest one's cluster.
# Taste: a fit takes seconds, at each family's own growth in time and memory.
KMEANS_MOST_ROWS = 50_000
MIXTURE_MOST_ROWS = 20_000
WARD_MOST_ROWS = 5_000
HDBSCAN_MOST_ROWS = 5_000
SPECTRAL_MOST_ROWS = 3_000

RESTARTS = 10  # of a fit whose labels the user gets. Taste: long the default of scikit-learn
KMEANS_START_ROWS = 300  # that Ward's method clusters for a start. Taste: next to no time
KMEANS_STEPS = 100  # taste: from a good start it has long settled
MIXTURE_STEPS = 60  # of EM. Taste: as for k-means
MIXTURE_MOST_AXES = 15  # taste: a full covariance grows with their square
MIXTURE_ROWS_PER_AXIS = 15  # taste: enough to estimate that covariance
MIXTURE_SECOND_START_ROWS = 1000  # up to here a second start is tried. Taste: it is still cheap
SPECTRAL_BATCH = 24  # eigenvectors that are found together. Taste: one batch serves the usual k
SPECTRAL_THIN_DIMENSION = 4  # below it the Laplacian is factorised. Taste: its factors stay sparse
SPECTRAL_SMALL_ROWS = 500  # and below this many rows. Taste: any factors are cheap
HDBSCAN_LEAST_ROWS = 5  # in a cluster. Taste: the default of scikit-learn
HDBSCAN_MOST_CLUSTERS = 50  # a cluster holds at least 1/50 of the rows. Taste: less is no segment
PEAK_MOST_LINKS = 12  # along which a row climbs. Taste: longer links jump over valleys
DENSE_AXES = 50  # that stand for sparse points. Taste: a usual size for reduced text
EXACT_SVD_COLUMNS = 300  # wider tables get a randomised SVD. Taste: the exact one grows slow

# --- The pool of candidates. The ranking is fitted to it: refit after changing any of these ---

POOL_MOST_CLUSTERS = 64  # taste: 3,000 rows then still give each cluster about 50
POOL_ROWS_PER_CLUSTER = 8  # limits k in a small table. Taste: fewer rows show no border
POOL_NEIGHBOURS = 30  # in the graph: as many as the widest smoothing of density peaks takes

# Each job tries every k from 2 to this. Taste: the cheaper the fit, the further it goes.
POOL_MOST_K = 10  # for a family that sets none
POOL_WARD_MOST_K = 12
POOL_KMEANS_MOST_K = 8  # with random restarts
POOL_KMEANS_EVERY_K = 16  # from Ward's clusters; above it, only where the inertia bends
POOL_FULL_MIXTURE_MOST_K = 10
POOL_TIED_MIXTURE_MOST_K = 8
POOL_WHITENED_MIXTURE_MOST_K = 5
POOL_WIDE_SPECTRAL_MOST_K = 20
POOL_NARROW_SPECTRAL_MOST_K = 10

POOL_FEW_KS = 12  # fewer values of k than this are all tried. Taste: choosing would save little
POOL_BEND_REACHES = (1, 3, 8)  # steps in k over which a bend is measured. Taste: sharp to broad
POOL_BENDS = 3  # kept for each reach. Taste: the sharpest can be off by one
POOL_KMEANS_RESTARTS = 2  # taste: Ward's clusters give further starts
POOL_MIXTURE_STEPS = 40  # of EM. Taste: a candidate needs only its labels to settle
POOL_WIDE_SPECTRAL_LINKS = 14  # per row. Taste: enough to hold a noisy cluster together
POOL_NARROW_SPECTRAL_LINKS = 6  # taste: few enough not to bridge thin shapes
POOL_PEAK_SMOOTHINGS = (10, 30)  # neighbours that give a row's density. Taste: fine and coarse
POOL_PEAK_DROPS = 4  # further k, where the peaks' strength drops most. Taste: a few guesses
POOL_HDBSCAN_MOST_CLUSTERS = (100, 25)  # taste: half and twice its usual least size

# --- Borders and the ranking ---

CLEAR_DIP = 0.25  # a valley's density over its lower peak's. Taste: a plot shows it as a gap
CLEAR_WAIST = 0.12  # links across a border over those across a cluster. Taste: the same
FINALISTS = 3  # candidates that the test of structure looks at. Taste: one alone can be luck
EXPONENTIAL_TAIL_PARTS = 20  # the top 1/20 of null scores is extrapolated. Taste: 45 of 900

# --- The smoothed sample. The ranking is fitted to it: refit after changing any of these ---

SMOOTHED_ROWS = 3000  # taste: the whole pool is fitted in seconds
SMOOTHED_MOST_AXES = 20  # taste: in more, neighbours say little about density
SMOOTHED_LEAST_AXES = 3  # allowed however few the rows. Taste: room for a shape
SMOOTHED_ROWS_PER_AXIS = 8  # taste: with fewer, any split looks clean
MOST_MEASURED_COLUMNS = 1000  # wider or sparse tables are first reduced. Taste: each takes a scan
MEASURED_AXES = 30  # that they are reduced to. Taste: somewhat more than are kept in the end
GAP_FILLING_AXES = 10  # in which a row with a gap finds its neighbours. Taste: a quick search
GAP_FILLING_NEIGHBOURS = 20  # taste: one of them nearly always has a value

RATING_SCALE_VALUES = 7  # up to here only ranks are kept. Taste: the longest usual rating scale
PILE_SHARE = 0.05  # of the rows, on one value. Taste: fewer would not pass for a group
LARGE_PILE_SHARE = 0.15  # such a pile is removed even if it is not at zero. Taste
PILE_RATIO = 1.5  # of a pile at zero or at an end to the next value. Taste: more than a slope
HEAP_RATIO = 3  # of a standard amount to the next value. Taste: stricter, as it may lie anywhere
CHANCE_REPEATS = 4  # rows that may share a value by chance. Taste: keeps small counts out
LEAST_HEAPS = 3  # taste: two amounts are not yet a list of options
HEAPED_SHARE = 0.3  # of the rows, on heaps or repeated values. Taste: enough to shape the column
ROUNDING_PEER_RATIO = 4  # values within this factor are about as common. Taste
ROUNDED_ROWS_PER_VALUE = 1.5  # above it a whole column is rounded. Taste: measurements seldom tie
RIPPLE_BLUR = 0.06  # in interquartile ranges. Taste: wider than a ripple, narrower than a valley
CLEAR_VALLEY_CHANCE = 1e-3  # such a valley is kept beside a pile. Taste: beyond doubt

# An amount is put on a log scale if all of these hold. Taste: only for a plainly long tail.
LOG_LEAST_VALUES = 10
LOG_LEAST_RANGE = 6  # its 99th percentile over its 5th
LOG_LEAST_SKEW = 1.3  # before
LOG_MOST_SKEW = 1.0  # after
LOG_MOST_SKEW_KEPT = 0.5  # after, over before
LOG_OFFSET = 0.03  # added first, in medians. Taste: zeros then stay near the other values

RELATED_CHANCE = 0.01  # below it a column depends on another. Taste: one noise column in 100 stays
RELATED_LEAST_ROWS = 40  # with fewer every column is kept. Taste: the test would have no power
RELATED_MOST_COLUMNS = 300  # and with more. Taste: the pairs grow with their square
RELATED_ROWS_PER_CELL = 25  # of the grid of two columns. Taste: ample for a chi-squared test
RELATED_GRID_CELLS = (3, 6)  # along its side, least and most. Taste: a bend needs three
INFORMATIVE_VALLEY_CHANCE = 0.3  # a likelier valley keeps no column. Taste: dropping costs more

VALLEY_LEAST_VALUES = 12  # taste: a valley and its two sides take four each
VALLEY_SIMULATIONS = 150  # of a flat column. Taste: they need only give a mean and a spread

# --- Projections, and refitting a user's labels ---

PROJECTED_ROWS = 1500  # taste: more points only hide each other
REFIT_ROWS = 5000  # taste: as many as Ward's method takes
SLOW_REFIT_ROWS = 2000  # for a family that starts afresh. Taste: a report must take seconds
REFIT_KMEANS_STEPS = 5  # from the user's labels. Taste: if k-means made them, they do not move
REFIT_MIXTURE_STEPS = 15  # taste: the same, but EM settles more slowly
REFIT_LEAST_ARI = 0.75  # for a family to stand in for the user's. Taste: plainly the same clusters
REFIT_GOOD_ARI = 0.95  # no further family is tried. Taste: only rows at the borders differ
REFIT_ARI_MARGIN = 0.03  # by which a later family must win. Taste: less is sampling noise
