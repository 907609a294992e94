title: Correction on a real study of white matter
paper: eivfit
order: 120
caption: >-
  Diffusion tractometry of 77 people. The right hemisphere's tracts are predicted from the left's:
  with noise added, with values removed, and with the people who lack a tract. Also, age predicted
  from all tracts, and each tract's effect on its twin.
alt: >-
  Eight charts of real tract profiles. As noise is added or values are removed, corrected fits lose
  less predictive accuracy than uncorrected ones, and their slopes stay near the untouched data's.
columns:
  part: >-
    The comparison (noise, removed, natural), or the other result (coefficients, age, effects,
    recovery).
  level: The reliability, or the share of values removed.
  method: >-
    The fit. Here corrected is CorrectedLowRankCV, ensemble is CorrectedEnsembleCV, and linear is
    CorrectedLinearRegression.
  r2: The mean held-out $R^2$.
  gain: Its mean difference from the comparison's baseline.
  change: Its mean difference from the low-rank fit to untouched data.
  slope: The mean slope of held-out responses on their predictions.
  rank: The mean rank of the fit.
  recovered: >-
    The mean over splits of the median over tracts of the effect with noise ÷ that without.
  unbounded: The share of effects whose interval is infinite.
  wins: The share of splits with a positive gain.
  r2_se: The standard error of r2.
  gain_se: The standard error of gain.
  change_se: The standard error of change.
  slope_se: The standard error of slope.
  rank_se: The standard error of rank.
  recovered_se: The standard error of recovered.
  covariate: The left tract.
  response: The right tract and its segment.
  coefficient: The standardised coefficient.
  effect: The slope of the right tract on its left twin, given log age.
  lower: The lower end of its 95% interval.
  upper: The upper end.
  age: A person's age in years.
  predicted: Its held-out prediction.
  target: Whether age or log age was fitted.
  complete: 1 if the person has every tract.
inputs: [data/tractometry.csv]
batches: 4
compares_methods: true
schema:
  reliabilities: {type: array, minItems: 1, uniqueItems: true, items: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}}
  missing_rates: {type: array, minItems: 1, uniqueItems: true, items: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}}
  assumed_reliability: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1, description: What the untouched data are supposed to have in a second set of effects.}
  test_size: {type: integer, minimum: 1, maximum: 40, description: Of the 66 people who have every tract.}
  age_stride: {type: integer, minimum: 1, maximum: 10, description: Age prediction takes one person in this many.}
  replicates: {type: integer, minimum: 2, description: Random splits.}
default:
  reliabilities: [0.8, 0.65, 0.5]
  missing_rates: [0.15, 0.3, 0.45]
  assumed_reliability: 0.9
  test_size: 13
  age_stride: 1
  replicates: 20
quick:
  reliabilities: [0.5]
  missing_rates: [0.3]
  age_stride: 7
  replicates: 2
large:
  replicates: 1000
