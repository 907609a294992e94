title: How fast proximal gradient converges
paper: B
order: 90
caption: >-
  Proximal gradient's distance to the best minimiser found and to the truth, step by step, from four
  starts. The columns are a convex problem, a nonconvex one with a tight radius, and a nonconvex one
  with a loose radius.
alt: >-
  Six charts of error by iteration. From four starts the optimisation error falls along straight
  lines, except with few rows and a loose radius, where the runs stall apart.
columns:
  corruption: Additive noise in the covariates, or missing values.
  n: The number of rows.
  radius_factor: The radius $\omega$ ÷ the truth's nuclear norm.
  start: Where the run began.
  iteration: The number of steps.
  optimisation: >-
    The mean decimal logarithm of the distance to the best minimiser found, relative to the truth's
    norm.
  statistical: The same for the distance to the truth.
  optimisation_se: The standard error of optimisation.
  statistical_se: The standard error of statistical.
  optimisation_worst: The greatest value of the optimisation logarithm.
  statistical_worst: The greatest value of the statistical logarithm.
  optimisation_q1: The lower quartile of the optimisation logarithm.
  statistical_q1: The lower quartile of the statistical logarithm.
  optimisation_median: The median of the optimisation logarithm.
  statistical_median: The median of the statistical logarithm.
  optimisation_q3: The upper quartile of the optimisation logarithm.
  statistical_q3: The upper quartile of the statistical logarithm.
  indefinite: The share of draws in which $\Gamma$ has a negative eigenvalue.
tolerance: {relative: 1.0e-4, absolute: 0.01}  # logarithms of errors down to 1e-9
schema:
  covariates: {type: integer, minimum: 3}
  responses: {type: integer, minimum: 3}
  regimes:
    type: array
    minItems: 1
    uniqueItems: true
    items:
      type: object
      required: [n, radius_factor]
      additionalProperties: false
      properties:
        n: {type: integer, minimum: 2}
        radius_factor: {type: number, exclusiveMinimum: 0, description: The radius ÷ the truth's nuclear norm.}
  iterations: {type: integer, minimum: 2}
  stride: {type: integer, minimum: 1, description: One iterate in this many is recorded.}
  singular_values: {type: array, minItems: 1, items: {type: number, exclusiveMinimum: 0}, description: Those of the exactly low-rank truth.}
  correlation: {type: number, exclusiveMinimum: -1, exclusiveMaximum: 1, description: Between neighbouring covariates.}
  noise_sd: {type: number, minimum: 0, description: Of the noise added to the covariates.}
  missing_rate: {type: number, minimum: 0, exclusiveMaximum: 1}
  response_sd: {type: number, exclusiveMinimum: 0}
  penalty_factor: {type: number, exclusiveMinimum: 0, description: An ordinary penalty ÷ the deviation.}
  replicates: {type: integer, minimum: 2}
default:
  covariates: 60
  responses: 30
  regimes: [{n: 1200, radius_factor: 1.1}, {n: 50, radius_factor: 1.1}, {n: 50, radius_factor: 3}]
  iterations: 150
  stride: 5
  singular_values: [2, 1.5, 1]
  correlation: 0.3
  noise_sd: 0.5
  missing_rate: 0.2
  response_sd: 0.5
  penalty_factor: 0.8
  replicates: 10
quick:
  covariates: 12
  responses: 6
  regimes: [{n: 240, radius_factor: 1.1}, {n: 11, radius_factor: 1.1}]
  iterations: 100
  replicates: 3
large:
  covariates: 120
  responses: 60
  regimes: [{n: 2400, radius_factor: 1.1}, {n: 100, radius_factor: 1.1}, {n: 100, radius_factor: 3}]
  replicates: 1000
