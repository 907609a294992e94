title: How fast Algorithm 1 converges
paper: A
order: 70
caption: >-
  The distance from Algorithm 1's iterates to the exact global minimiser, and its rate of
  convergence, for several $\mu$.
alt: >-
  Two charts. The algorithm's distance to the minimiser falls along straight lines on a log scale,
  more steeply for a larger weight on the operator.
columns:
  mu: The weight $\mu$ on the operator.
  step: The number of steps of Algorithm 1.
  distance: The geometric mean of the relative distance to the minimiser.
  log_se: The standard error of its decimal logarithm.
  rate: The digits gained a step over a run's last third.
  middle_rate: The same over its middle third.
  rate_se: The standard error of rate.
# The last distances of a run are near rounding error, and the standard errors feel that.
tolerance: {relative: 1.0e-2, absolute: 1.0e-9}
schema:
  covariates: {type: integer, minimum: 1}
  noise_sd: {type: number, exclusiveMinimum: 0}
  replicates: {type: integer, minimum: 2}
  sample_size: {type: integer, minimum: 2}
  alpha: {type: number, exclusiveMinimum: 0}
  mus: {type: array, minItems: 1, uniqueItems: true, items: {type: number, exclusiveMinimum: 0}}
  iterations: {type: integer, minimum: 3, description: The most steps of Algorithm 1.}
default:
  covariates: 200
  noise_sd: 0.09
  replicates: 5
  sample_size: 200
  alpha: 2.0e-3
  mus: [0.01, 0.03, 0.1, 0.3, 1, 3, 10]
  iterations: 300
quick:
  covariates: 20
  replicates: 4
  sample_size: 20
  iterations: 100
large:
  covariates: 400
  replicates: 1000
  sample_size: 400
