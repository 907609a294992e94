title: How the corrected estimator's error falls with the sample size
paper: B
order: 80
caption: >-
  The corrected low-rank estimator's error against the sample size, for three dimensions (top), and
  against rows per dimension, where the curves should coincide (bottom); at Theorem 1's own
  penalty, and at a smaller one.
alt: >-
  Eight log-log charts of error against sample size. Plotted against rows per covariate, three
  dimensions share one curve, which is flat for few rows and then follows the predicted slope.
columns:
  tuning: The penalty (the least that Theorem 1 allows, or an ordinary one below that).
  corruption: Additive noise in the covariates, or missing values.
  truth: Of exactly low rank, or nearly.
  q: The exponent $q$ that describes the truth's singular values.
  d: The number of covariates, and of responses.
  n: The number of rows.
  error: The mean of $\|\hat\Theta-\Theta^*\|_F/\|\Theta^*\|_F$.
  error_se: The standard error of error.
batches: 2
schema:
  dimensions: {type: array, minItems: 2, uniqueItems: true, items: {type: integer, minimum: 3}}
  rows_per_dimension: {type: array, minItems: 2, uniqueItems: true, items: {type: number, exclusiveMinimum: 0}}
  q: {type: number, exclusiveMinimum: 0, maximum: 1, description: The nearly low-rank truth's singular values fall as j^(-1/q).}
  singular_values: {type: array, minItems: 1, items: {type: number, exclusiveMinimum: 0}, description: Those of the exactly low-rank truth.}
  correlation: {type: number, exclusiveMinimum: -1, exclusiveMaximum: 1, description: Between neighbouring covariates.}
  noise_sd: {type: number, minimum: 0, description: Of the noise added to the covariates.}
  missing_rate: {type: number, minimum: 0, exclusiveMaximum: 1}
  response_sd: {type: number, exclusiveMinimum: 0}
  penalty_factor: {type: number, exclusiveMinimum: 0, description: An ordinary penalty ÷ the deviation.}
  radius_factor: {type: number, exclusiveMinimum: 0, description: The radius ÷ the truth's nuclear norm.}
  replicates: {type: integer, minimum: 2}
default:
  dimensions: [20, 40, 80]
  rows_per_dimension: [0.5, 1, 2, 4, 8, 16, 32, 64, 128, 256]
  q: 0.5
  singular_values: [2, 1.5, 1]
  correlation: 0.3
  noise_sd: 0.5
  missing_rate: 0.2
  response_sd: 0.5
  penalty_factor: 0.8
  radius_factor: 1.1
  replicates: 10
quick:
  dimensions: [8, 12, 16]
  rows_per_dimension: [1, 4, 16, 64, 256]
  replicates: 3
large:
  dimensions: [40, 80, 160]
  replicates: 1000
