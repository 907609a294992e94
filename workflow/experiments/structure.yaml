title: One default for every kind of truth
paper: eivfit
order: 140
caption: >-
  The error of CorrectedEnsembleCV, of the corrected low-rank and sparse fits and of five standard
  fits, when the true effects are of low rank, sparse or dense; and the ensemble's weights.
alt: >-
  Six dot charts of each method's error, one for each kind of truth, with the ensemble at or near
  the lowest in each; and bars that show its weight falling mostly on the true structure.
columns:
  truth: The kind of true coefficients, and of residuals.
  method: The estimator.
  corrected: Whether it allows for the noise. A standard fit does so by regression calibration.
  error: The mean error of the coefficients, relative to that of the zero estimate.
  error_se: The Monte Carlo standard error of error.
  lag: The mean log ratio of the error to the ensemble's on the same draw.
  lag_se: The Monte Carlo standard error of lag.
  weight_low_rank: The ensemble's mean weight on low-rank fits.
  weight_sparse_rows: Its mean weight on fits that keep a few covariates.
  weight_sparse_entries: Its mean weight on fits that keep a few separate effects.
  weight_ridge: Its mean weight on ridge fits.
  weight_null: Its mean weight on no effect.
  weight_truth: Its mean weight on the structure that the truth has.
batches: 2
compares_methods: true
schema:
  n: {type: integer, minimum: 30}
  covariates: {type: integer, minimum: 6}
  responses: {type: integer, minimum: 4}
  correlation: {type: number, minimum: 0, exclusiveMaximum: 1, description: Between neighbouring error-free covariates.}
  reliability: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
  residual_sd: {type: number, exclusiveMinimum: 0, description: The signal's is 1.}
  replicates: {type: integer, minimum: 2}
default:
  n: 400
  covariates: 40
  responses: 16
  correlation: 0.6
  reliability: 0.75
  residual_sd: 1.5
  replicates: 6
quick:
  n: 100
  covariates: 8
  responses: 4
  replicates: 2
large:
  covariates: 68
  responses: 40
  replicates: 200
