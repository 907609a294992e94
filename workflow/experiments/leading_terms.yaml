title: The leading terms of the bias and the variance
paper: A
original: Figure 1
order: 10
caption: >-
  The leading terms of the bias and of the variance, each divided by the quantity that it
  approximates. The ratios should approach one.
alt: >-
  Three line charts of a leading term divided by what it approximates. The bias's ratio rises to one
  as the operator's weight grows, and the variance's as the sample grows.
columns:
  n: The number of rows.
  alpha: The penalty $\lambda$.
  ratio: >-
    The norm of the leading term ÷ that of the bias or of the fluctuation; for the latter, its mean.
  ratio_se: The standard error of ratio.
  risk: The mean excess risk.
  term: Which of the two expansions the row is about.
  mu: The weight $\mu$ on the operator.
  optimal: Whether this $\lambda$ has the least mean risk at this $n$.
schema:
  covariates: {type: integer, minimum: 1}
  noise_sd: {type: number, exclusiveMinimum: 0}
  replicates: {type: integer, minimum: 2}
  sample_sizes: {type: array, minItems: 1, uniqueItems: true, items: {type: integer, minimum: 2}}
  alphas: &grid
    description: The powers of `base` from `first` to `last`.
    type: object
    additionalProperties: false
    required: [base, first, last]
    properties: {base: {type: number, exclusiveMinimum: 1}, first: {type: integer}, last: {type: integer}}
  mu: {type: number, exclusiveMinimum: 0}
  bias_alphas: {type: array, minItems: 1, uniqueItems: true, items: {type: number, exclusiveMinimum: 0}}
  bias_mus: *grid
default:
  covariates: 200
  noise_sd: 0.09
  replicates: 40
  sample_sizes: [50, 100, 200, 500, 1000, 2000, 5000]
  alphas: {base: 1.3, first: -40, last: 39}
  mu: 1.0e+8
  bias_alphas: [1.0e-4, 1.0e-2, 1.0e-1, 1.0, 10.0]
  bias_mus: {base: 1.5, first: -11, last: 17}
quick:
  covariates: 20
  replicates: 4
  sample_sizes: [10, 40, 400]
large:
  covariates: 400
  replicates: 1000
