title: Where the low-rank theorems apply, and how tight they are
paper: B
order: 100
caption: >-
  Paper B's two theorems and four propositions, as reconstructed from its proofs, against what is
  observed. Every hypothesis is checked on every sample, and a case counts only if it could have
  failed.
alt: >-
  Six charts of paper B's bounds. Theorem 1's lie far above the errors, Theorem 2's are several to
  hundreds of times too large, and the propositions' rates match what is observed.
columns:
  tuning: >-
    The penalty (the least that Theorem 1 allows for recovery, the least that Theorem 2 allows for
    iteration, that with the largest positive tolerance $\tau$, or none for the propositions).
  corruption: Additive noise in the covariates, or missing values.
  truth: >-
    Of exactly or nearly low rank; or, for the propositions alone, with a single response, zero, or
    with noiseless responses.
  covariates: Their number, $d_1$.
  responses: Their number, $d_2$.
  n: The number of rows.
  statement: >-
    What is bounded (the error in Frobenius or nuclear norm, proximal gradient's steps or distance,
    the tolerance, or the deviation). The propositions' unnamed constants are taken as 1.
  dropped: The term left out of the bound, or nothing.
  draws: The number of cases.
  applicable: How many meet every hypothesis.
  tested: How many of those could have exceeded the bound.
  violations: How many did.
  probability: >-
    The least probability with which the bound is said to hold, where the paper gives one.
  unmet: The hypotheses that fail in some case.
  bound: >-
    The bound, without the dropped term; Theorem 2's steps are rounded up. It promises nothing where
    no case is applicable. This and the next three are medians over the tested cases,
    or over all if none is; a squared quantity is given by its root.
  observed: The quantity that it bounds.
  looseness: The whole bound ÷ the observed value; empty if that is 0 or under rounding error.
  share: The dropped term's share of the whole bound.
  observed_mean: The mean of the observed quantity over all draws.
  observed_se: Its standard error.
  positive: The draws in which it is not 0.
  indefinite: The draws in which $\Gamma$ has a negative eigenvalue.
  ceiling: The most that a feasible point could give.
  kappa: The factor $\kappa$ by which Theorem 2 says that a step shrinks the gap.
  contraction: The observed factor.
  tolerance: The largest $\tau/\alpha_1$ with which Theorem 2 applied.
  constant: The mean of the least constant with which the proposition covers a draw.
batches: 2
schema:
  covariates: {type: integer, minimum: 3}
  responses: {type: integer, minimum: 3}
  sample_sizes: {type: array, minItems: 2, uniqueItems: true, items: {type: integer, minimum: 2}}
  wider: {type: array, minItems: 1, uniqueItems: true, items: {type: integer, minimum: 2}, description: Multiples of both dimensions to try as well.}
  wider_sample_size: {type: integer, minimum: 2}
  rows_per_covariate: {type: array, minItems: 2, uniqueItems: true, items: {type: integer, minimum: 1}, description: For the cases with one response.}
  small_tolerance: {type: number, exclusiveMinimum: 0, description: The least positive τ at which Theorem 2 is tried. It is doubled while the hypotheses hold.}
  gap_fraction: {type: number, exclusiveMinimum: 0, maximum: 1, description: Theorem 2's δ ÷ the largest it allows.}
  iterations: {type: integer, minimum: 2, description: The most steps to wait for a gap of δ.}
  q: {type: number, exclusiveMinimum: 0, maximum: 1, description: The nearly low-rank truth's singular values fall as j^(-1/q).}
  singular_values: {type: array, minItems: 1, items: {type: number, exclusiveMinimum: 0}, description: Those of the exactly low-rank truth.}
  correlation: {type: number, exclusiveMinimum: -1, exclusiveMaximum: 1, description: Between neighbouring covariates.}
  noise_sd: {type: number, minimum: 0, description: Of the noise added to the covariates.}
  missing_rate: {type: number, minimum: 0, exclusiveMaximum: 1}
  response_sd: {type: number, exclusiveMinimum: 0}
  penalty_factor: {type: number, exclusiveMinimum: 0, description: Not used by this figure.}
  radius_factor: {type: number, exclusiveMinimum: 0, description: The radius ÷ the truth's nuclear norm.}
  replicates: {type: integer, minimum: 2}
default:
  covariates: 10
  responses: 8
  sample_sizes: [8, 32, 128, 512, 2048, 8192, 32768, 131072, 524288]
  wider: [2, 4, 8]
  wider_sample_size: 8192
  rows_per_covariate: [2, 4, 6, 8, 12, 16, 32, 64, 128]
  small_tolerance: 1.0e-11
  gap_fraction: 1.0e-4
  iterations: 1000
  q: 0.5
  singular_values: [2, 1]
  correlation: 0
  noise_sd: 0.3
  missing_rate: 0.2
  response_sd: 0.5
  penalty_factor: 0.8
  radius_factor: 1.1
  replicates: 10
quick:
  sample_sizes: [8, 512, 4096, 32768]
  wider: [2]
  wider_sample_size: 4096
  rows_per_covariate: [4, 8, 16, 256]
  iterations: 400
  replicates: 3
large:
  wider: [2, 4, 8, 16]
  replicates: 1000
