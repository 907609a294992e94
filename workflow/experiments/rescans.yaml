title: Real scanner noise, with a known truth
paper: eivfit
order: 125
caption: >-
  Second brain scans regressed on first ones, where the true slopes are known: 1 on the same
  region, and 0 on a neighbour. Half of the people are fitted, and the others' rescans give the
  error. The last panel plants a map of low rank on the real scans. The data are the 50 young people
  of Drobinin et al. (2020), doi:10.1002/brb3.1609, from GitHub's GitDro/YouthReliability (MIT licence).
alt: >-
  Four dot charts, by brain measure. Least squares gives slopes below the true 1 and intervals that
  cover too seldom; corrected intervals cover more often. Correction does not lower a planted map's
  error.
columns:
  measure: What is measured in each region or tract.
  method: >-
    For the slopes, least squares or CorrectedLinearRegression (linear). For the map, paper B's
    estimator (paper) and the same uncorrected, both tuned on the truth; or CorrectedLowRankCV, with
    the noise (corrected) and without (cross-validated).
  slope: The mean over splits of the median region's slope on its own first scan.
  coverage: The share of those slopes whose 95% interval contains 1.
  false_positives: The share of neighbours whose interval excludes 0.
  coverage_unbounded: The share of the regions' own intervals that are infinite.
  false_positives_unbounded: The same for the neighbours'.
  variance_ratio: The median region's variance at the second scan ÷ that at the first.
  error: The mean error of the planted map, relative to that of the zero estimate.
  gain: The mean logarithm of the uncorrected fit's error ÷ this fit's.
  slope_se: The standard error of slope, over splits of the same people.
  coverage_se: The same for coverage.
  false_positives_se: The same for false_positives.
  error_se: The same for error.
  gain_se: The same for gain.
downloads: [youth_rescans]
compares_methods: true
schema:
  measures: {type: object, minProperties: 1, additionalProperties: {type: string}, description: A pattern for the names of each measure's columns.}
  map_regions: {type: integer, minimum: 2, description: The covariates of the planted map.}
  responses: {type: integer, minimum: 2}
  singular_values: {type: array, minItems: 1, items: {type: number, exclusiveMinimum: 0}, description: The map's; only their ratios matter.}
  response_sd: {type: number, minimum: 0, description: The signal's is 1.}
  replicates: {type: integer, minimum: 2, description: Random splits.}
default:
  measures: {Thickness: _Thck$, Area: _Area$, Fractional anisotropy: _FA_mean$}
  map_regions: 6
  responses: 20
  singular_values: [2, 1]
  response_sd: 0.5
  replicates: 20
quick:
  replicates: 2
large:
  replicates: 1000
