title: The risk does not grow with the dimension
paper: A
order: 60
caption: >-
  The risk and its bound as covariates are added. Both are flat when the eigenvalues are summable,
  at a small sample size and at one where Corollary 2.7 applies.
alt: >-
  Three line charts against the number of covariates. With summable eigenvalues the risk and each
  term of its bound are flat; with others they grow.
columns:
  regime: The small sample size, or the huge one.
  n: The number of rows.
  decay: Eigenvalue $j$ is $j$ to the power of minus this.
  d: The number of covariates.
  closed_form: The plug-in's risk from the formula, with no simulation.
  applies: Whether Corollary 2.7's hypotheses are met.
  bound: Its bound on the root of the excess risk, which is the sum of the next four.
  bias: The bias term.
  noise: The noise term.
  design: The design term.
  remainder: The remainder.
  risk: The mean excess risk.
  exceeded: The share of draws that exceed the bound.
  gain: 1 − the risk ÷ that at the smallest $d$.
  risk_se: The standard error of risk.
  gain_se: The standard error of gain.
batches: 2
schema:
  dimensions: {type: array, minItems: 2, uniqueItems: true, items: {type: integer, minimum: 1}}
  widest_moments: {type: integer, minimum: 1, description: The greatest d that is simulated at the huge n.}
  noise_sd: {type: number, exclusiveMinimum: 0}
  mu: {type: number, exclusiveMinimum: 0}
  delta: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 0.125}
  replicates: {type: integer, minimum: 2}
  small: &regime
    description: A sample size, its penalty, and the powers at which the eigenvalues fall.
    type: object
    additionalProperties: false
    required: [n, alpha, decays]
    properties:
      n: {type: number, minimum: 2, multipleOf: 1}
      alpha: {type: number, exclusiveMinimum: 0}
      decays: {type: array, minItems: 1, uniqueItems: true, items: {type: number, exclusiveMinimum: 0}}
  huge: *regime
default:
  dimensions: [50, 100, 300, 1000, 3000, 10000, 30000, 100000]
  widest_moments: 1000
  noise_sd: 0.5
  mu: 1.0e+6
  delta: 0.01
  replicates: 20
  small: {n: 100, alpha: 1.0e-3, decays: [2, 0.25]}
  huge: {n: 1.0e+11, alpha: 1.0e-2, decays: [2]}
quick:
  dimensions: [50, 100, 1000]
  widest_moments: 100
  replicates: 4
large:
  dimensions: [50, 100, 300, 1000, 3000, 10000, 30000, 100000, 300000]
  widest_moments: 3000
  replicates: 1000
