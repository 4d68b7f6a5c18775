# --- Testing for natural groups ---

STRUCTURE_LEVEL = 0.05  # the convention. benchmarks/structure counts the false alarms
# How that level is divided between the tests. Taste: the borders test sees the most kinds of group.
STRUCTURE_LEVEL_SHARES = {"valley": 0.3, "tightness": 0.1, "borders": 0.6}
DECISIVE_P_VALUE = 1e-3  # below it, later tests are skipped. Taste: none could change the answer
VALLEY_TEST_AXES = 3  # main axes searched for a valley. Taste: each further one costs power
TIGHTNESS_ROWS = 1000  # taste: every reference table is clustered at every k
TIGHTNESS_COLUMNS = 60  # a wider table is tested on its main axes. Taste: the copula stays cheap
TIGHTNESS_AXES = 20  # the axes that each table is clustered on. Taste: for speed
TIGHTNESS_KS = (2, 3, 5, 8)  # taste: a few values that span the usual range
TIGHTNESS_ROWS_PER_CLUSTER = 4  # taste: with fewer, inertia is mostly noise
TIGHTNESS_LEAST_REFERENCES = 3  # taste: the fewest that give a usable standard deviation
TIGHTNESS_MARGIN = 0.05  # in log inertia. Taste: no real table is exactly a copula

# --- Choosing k ---

SWEEP_ROWS = 20_000  # taste: the silhouette's cost grows with the square of this
SWEEP_RESAMPLE_ROWS = 3000  # for gap, stability and BIC. Taste: each refits at every k
GAP_AXES = 50  # the width of the gap's reference box. Taste: for speed
ELBOW_SLOPE_RATIO = 2.5  # how much steeper inertia falls before an elbow. Taste: a visible bend
STABILITY_VOTE_TOLERANCE = 0.02  # in ARI. Taste: a k this near the most stable is as stable
BIC_ROWS_PER_DIMENSION = 2  # per mixture component. Taste: twice what a covariance needs

# --- Stability ---

STABILITY_ROWS = 5000  # taste: a hundred refits still take seconds
STABILITY_SEED_REFITS = 10  # at most, on the same rows. Taste: only their mean is reported
STABILITY_RESAMPLES_PER_SEED = 4  # taste: other seeds add at most a quarter to the work
REFIT_RESTARTS = 3  # taste: enough that a poor start is not taken for instability
REFIT_RESTART_ROWS = 500  # larger tables get no restarts. Taste: there they cost too much
JACCARD_DISSOLVED = 0.5  # at or below it, a cluster has dissolved. Hennig (2007)
JACCARD_STABLE = 0.75  # above it, a cluster is recovered. Hennig (2007)
JACCARD_HIGHLY_STABLE = 0.85  # as R's clusterboot advises

# --- The verdict ---

VERDICT_SHUFFLES = 30  # taste: enough for a mean and a standard deviation
VERDICT_SHUFFLE_ROWS = 2000  # taste: any real clustering beats shuffled labels on so many
VERDICT_SHUFFLE_DEVIATIONS = 5  # to beat shuffled labels. Taste: random ones must never pass
VERDICT_VALLEY_DIP = 0.8  # density at a border over that of its lower peak. Taste: a visible dip
VERDICT_VALLEY_SCORE = 1.5  # that dip's depth in standard errors. Taste: groups are known by then
VERDICT_BORDER_PROBABILITY = 0.8  # by the ranking model, of a real border. Taste: four to one

# --- Finding natural segments ---

RUNNERS_UP = 3  # taste: as many alternatives as a reader compares
SAME_CLUSTERING_ARI = 0.9  # taste: a candidate this like a better one adds nothing
STRONG_EVIDENCE_P_VALUE = 0.01  # of the structure test. Taste: the stricter convention
STRONG_EVIDENCE_BORDER = 0.85  # that the weakest border is real. Taste: about six to one
MODERATE_EVIDENCE_BORDER = 0.6  # taste: clearly better than even
LEAST_ROWS_TO_CLUSTER = 4  # two clusters of two rows
LABELLING_NEIGHBOURS = 5  # vote on the label of a row outside the sample. As scikit-learn's k-NN

# --- Tuning ---

TUNE_ROWS = 5000  # taste: every candidate gets an exact silhouette on them
TUNE_POOL_AXES = 50  # the axes that the built-in pool is fitted on. Taste: for speed
TUNE_SIZE_MARGIN = 3  # standard errors. Taste: min_size then holds in the whole table too

# --- The report's checks. They take less effort than the verbs, so that a report takes seconds ---

REPORT_SWEEP_ROWS = 2000  # taste: a tenth of choose_k's
REPORT_GAP_REFERENCES = 6  # taste: the gap is one vote of seven
REPORT_SWEEP_RESAMPLES = 6  # taste: so is stability
REPORT_STABILITY_RESAMPLES = 20  # taste: enough to tell stable from dissolving
REPORT_MOST_CLUSTERS = 64  # with more, k and stability are not checked. Taste: too slow
REPORT_FULL_SWEEP_K = 10  # up to this k, every smaller one is tried. Taste: for speed
REPORT_LEAST_TOP_K = 8  # such a sweep reaches at least this. Taste: the usual range of segments
REPORT_KS_BEYOND = 2  # and this far past the labels' k. Taste: enough to show a peak
REPORT_KS_AROUND = 4  # for a larger k, the values tried on each side. Taste: as many fits in all

# --- Saved segments ---

PROTOTYPE_COUNTS = (1, 6, 40)  # per cluster, tried in turn. Taste: round, bent and winding shapes
PROTOTYPE_LEAST_ROWS = 5  # taste: so that no prototype gives away a single row
PROTOTYPE_MOST_NUMBERS = 500_000  # in all the prototypes. Taste: a file of about 10 MB
CLASSIFIER_FOLDS = 4  # one row in so many is held out. As scikit-learn's train_test_split
CLASSIFIER_GOOD_ENOUGH = 0.995  # held-out agreement that ends the search. Taste: little is left
CLASSIFIER_LEAST_GAIN = 0.003  # for a more complex model to be preferred. Taste: less is noise
CLASSIFIER_LOGISTIC_C = 100  # taste: labels from a clusterer are noiseless, so penalise little
CLASSIFIER_LOGISTIC_STEPS = 200  # taste: the borders have settled by then
FAITHFUL_AGREEMENT = 0.9  # below it, saved segments warn. Taste: one wrong label in ten
SUPPORT_ANCHORS = 8  # per cluster. Taste: enough to follow a bent one
SUPPORT_LEAST_ROWS = 25  # per anchor, and to estimate a cluster's reach. Taste: a steady mean
SUPPORT_QUANTILE = 0.99  # of the distances to anchors. Taste: outliers must not set the reach
SUPPORT_FLOOR_QUANTILE = 0.9  # half of it is the least reach. Taste: for very tight clusters
SUPPORT_MARGIN = 1.25  # times the reach. Taste: new rows lie further out than the fitted ones
SAVED_FEATURES = 500  # the most whose drift is tracked. Taste: the file stays small
SAVED_BIN_EDGES = 40  # per number. Taste: steps of about 2.5% of the rows
SAVED_BIN_TAIL = 0.005  # the share beyond each outer edge. Taste: no edge rests on one outlier

# --- Drift ---

SIZE_CHANGE_LEVEL = 0.01  # for all segments together. Taste: a check run often must seldom alarm
LEAST_DRIFT_JSD = 0.01  # taste: less is of no use to anyone, however certain it is
DRIFT_FEATURES = 5  # the most that are named per segment. Taste: one sentence's worth
MISFIT_WARNING_RATIO = 2  # rows that fit no segment, now over before. Taste: a doubling
MISFIT_WARNING_MARGIN = 0.03  # a share, on top of that. Taste: a doubling of almost none is noise
MISFIT_WARNING_ROWS = 3  # taste: one or two strays are no trend
