title: The paper's bounds beside what they bound
paper: A
order: 50
caption: >-
  Paper A's theorems, its corollary and three of its lemmas against what is observed, counting only
  cases that meet their hypotheses. A term of a bound is tested only if the bound fails without it.
alt: >-
  Six charts of paper A's bounds. Every bound lies above what is observed, most by orders of
  magnitude; only some terms are needed; and the paper's own design misses several hypotheses.
columns:
  design: The design, or the regime of the small Gaussian design.
  d: The number of covariates.
  n: The number of rows; infinite for a statement that needs no sample.
  alpha: The penalty $\lambda$.
  mu: The weight $\mu$ on the operator.
  variant: >-
    The form of the statement: its pair of matrices, its step, or which of Lemma 3.1's four bounds.
  statement: The theorem, or the hypothesis.
  dropped: The term left out of the bound, or nothing.
  draws: The number of cases.
  applicable: How many meet every hypothesis.
  tested: How many of those could have exceeded the bound.
  violations: How many did.
  probability: >-
    The least probability with which the bound is said to hold, where the paper gives one.
  unmet: The hypotheses that fail in some case.
  bound: >-
    The bound, without the dropped term. This and the next three are medians over the tested cases,
    or over all if none is; a squared quantity is given by its root.
  observed: The quantity that it bounds.
  looseness: The whole bound ÷ the observed value; empty if that is 0 or under rounding error.
  share: The dropped term's share of the whole bound.
  leading: The median norm of the leading term $\tilde\zeta$.
  kind: Whether the row is about a bound or about a hypothesis of Corollary 2.7.
  least_n: The fewest rows that meet all of Corollary 2.7's hypotheses, for this design and penalty.
  left: The hypothesis's left side, which must not exceed its right.
  right: Its right side.
schema:
  gaussian: &design
    type: object
    additionalProperties: false
    required: [covariates, noise_sd, alpha, mu, sample_sizes, replicates]
    properties:
      covariates: {type: integer, minimum: 1}
      noise_sd: {type: number, exclusiveMinimum: 0}
      alpha: {type: number, exclusiveMinimum: 0}
      mu: {type: number, exclusiveMinimum: 0}
      sample_sizes: {type: array, minItems: 1, uniqueItems: true, items: {type: number, minimum: 2, multipleOf: 1}}
      replicates: {type: integer, minimum: 2}
  paper: *design
  wide: *design
  regimes:
    description: The Gaussian design, changed so that some term of a bound matters. Computed with many digits.
    type: object
    propertyNames: {not: {enum: [gaussian, paper, wide]}}
    additionalProperties:
      type: object
      additionalProperties: false
      required: [covariates, n, alpha, mu, signal, replicates]
      properties:
        covariates: {type: integer, minimum: 1, maximum: 30}
        n: {type: number, minimum: 1.0e+8, maximum: 1.0e+100}
        alpha: {type: number, exclusiveMinimum: 0}
        mu: {type: number, exclusiveMinimum: 0}
        signal: {type: number, exclusiveMinimum: 0, description: Multiplies the true coefficients.}
        replicates: {type: integer, minimum: 2}
  delta: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 0.125}
  population_mus: &grid
    description: The powers of `base` from `first` to `last`.
    type: object
    additionalProperties: false
    required: [base, first, last]
    properties: {base: {type: number, exclusiveMinimum: 1}, first: {type: integer}, last: {type: integer}}
  population_alphas: *grid
default:
  gaussian: &gaussian
    covariates: 5
    noise_sd: 0.5
    alpha: 1.0e-2
    mu: 1.0e+5
    sample_sizes: [1.0e+3, 1.0e+5, 1.0e+7, 1.0e+9, 1.0e+11, 1.0e+12]
    replicates: 100
  paper: &paper
    covariates: 200
    noise_sd: 0.09
    alpha: 1.0e-3
    mu: 1.0e+8
    sample_sizes: [200, 500]
    replicates: 10
  wide: &wide # alpha is just above the least that eq. (9) allows
    covariates: 1000
    noise_sd: 0.09
    alpha: 2.8e-3
    mu: 1.0e+6
    sample_sizes: [1.0e+12]
    replicates: 4
  regimes:
    small penalty: {covariates: 5, n: 1.0e+19, alpha: 1.0e-10, mu: 1.0e+10, signal: 1, replicates: 20}
    tiny penalty: {covariates: 5, n: 1.0e+82, alpha: 1.0e-44, mu: 1.0e+30, signal: 1, replicates: 20}
    endless rows: {covariates: 5, n: 1.0e+50, alpha: 1.0e-2, mu: 1.0e+5, signal: 1, replicates: 20}
    half shrunk: {covariates: 5, n: 7.1e+8, alpha: 0.5, mu: 1.0e+5, signal: 1, replicates: 20}
    large penalty: {covariates: 5, n: 1.0e+11, alpha: 10, mu: 1.0e+5, signal: 1, replicates: 20}
    no signal: {covariates: 5, n: 1.0e+11, alpha: 1.0e-2, mu: 1.0e+5, signal: 1.0e-40, replicates: 20}
  delta: 0.01
  population_mus: {base: 10, first: 0, last: 6}
  population_alphas: {base: 10, first: -6, last: 1}
quick:
  gaussian: {<<: *gaussian, replicates: 5}
  paper: {<<: *paper, replicates: 2}
  wide: {<<: *wide, covariates: 100, replicates: 2}
large:
  gaussian: {<<: *gaussian, replicates: 1000}
  paper: {<<: *paper, replicates: 1000}
  wide: {<<: *wide, replicates: 100}
