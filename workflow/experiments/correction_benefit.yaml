title: What correction buys on brain-like data
paper: eivfit
order: 110
caption: >-
  The error of corrected and uncorrected fits on simulated cortical parcels, against the amount of
  noise, the rate at which whole regions go missing, and the sample size.
alt: >-
  Four line charts of coefficient error. Corrected fits keep improving with more people while
  uncorrected ones level off; with 60 people all are alike.
columns:
  corruption: Additive noise in the covariates, or missing regions.
  level: The reliability, or the share of regions missing.
  n: The number of rows.
  method: >-
    The fit. Here corrected is CorrectedLowRankCV, ensemble is CorrectedEnsembleCV, and paper is
    paper B's estimator with oracle tuning.
  error: The mean error of the coefficients, relative to that of the zero estimate.
  gain: The mean logarithm of the uncorrected fit's error ÷ this fit's.
  lag: The mean logarithm of this fit's error ÷ CorrectedLowRankCV's.
  error_se: The standard error of error.
  gain_se: The standard error of gain.
  lag_se: The standard error of lag.
batches: 8
compares_methods: true
schema:
  parcels: {type: integer, minimum: 3}
  responses: {type: integer, minimum: 3}
  regions: {type: integer, minimum: 2, description: Groups of neighbouring parcels that go missing together.}
  singular_values: {type: array, minItems: 1, items: {type: number, exclusiveMinimum: 0}, description: The truth's; only their ratios matter.}
  signal_length: {type: number, exclusiveMinimum: 0, description: Correlation length of the parcels' values in radians.}
  noise_length: {type: number, exclusiveMinimum: 0, description: Correlation length of their errors.}
  response_sd: {type: number, exclusiveMinimum: 0, description: The signal's is 1.}
  reliabilities: {type: array, minItems: 1, items: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}}
  missing_rates: {type: array, minItems: 1, items: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}}
  sample_sizes: {type: array, minItems: 1, items: {type: integer, minimum: 20}}
  reliability: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1, description: Held while n varies.}
  missing_rate: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1, description: Held while n varies.}
  n: {type: integer, minimum: 20, description: Held while the corruption varies.}
  replicates: {type: integer, minimum: 2}
default:
  parcels: 34
  responses: 20
  regions: 8
  singular_values: [2, 1.5, 1]
  signal_length: 1.0
  noise_length: 0.4
  response_sd: 1.0
  reliabilities: [0.95, 0.85, 0.7, 0.5]
  missing_rates: [0.1, 0.3, 0.5]
  sample_sizes: [60, 250, 1000, 4000]
  reliability: 0.7
  missing_rate: 0.3
  n: 1000
  replicates: 10
quick:
  parcels: 6
  responses: 4
  regions: 3
  reliabilities: [0.7]
  missing_rates: [0.3]
  sample_sizes: [100, 400]
  n: 400
  replicates: 2
large:
  parcels: 68
  regions: 14
  replicates: 1000
