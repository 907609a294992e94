title: Error-in-operator against ridge regression
paper: A
original: Figure 2, left
order: 20
caption: >-
  The excess risk of ridge, of the plug-in and of error-in-operator regression, each at its best
  penalties; paired differences, with cross-validated penalties too; and the variances.
alt: >-
  Three line charts against the sample size. The estimators' risks nearly coincide, paper A's is a
  few percent below ridge's from 150 rows on, and its variance is below ridge's only at large
  penalties.
columns:
  estimator: >-
    The estimator: tuned on the true risk, or cross-validated (the plug-in, and ridge). A row called
    matched only compares the variances, at a fixed $\tau$.
  penalty: Its best penalty, which is $\tau$ for ridge and $\lambda$ otherwise.
  mu: Its best $\mu$.
  risk: The mean excess risk.
  gain_on_ridge: 1 − its risk ÷ tuned ridge's, on the same draws.
  gain_on_plug_in: The same against the tuned plug-in.
  gain_on_cv_ridge: The same against cross-validated ridge.
  variance_gain: 1 − the plug-in's variance given $X$ ÷ ridge's, each at its best penalty.
  matched_gain: The same at $2\lambda = \tau^2$, for ridge's best $\tau$ or the fixed one.
  matched_limit: Its limit as $n$ grows at that $\tau$.
  tail: The number of eigenvalues of $\Sigma$ under that $\tau$.
  n: The number of rows.
  closed_form: The risk from the formula, with no simulation.
  risk_se: The standard error of risk.
  gain_on_ridge_se: The standard error of gain_on_ridge.
  gain_on_plug_in_se: The standard error of gain_on_plug_in.
  gain_on_cv_ridge_se: The standard error of gain_on_cv_ridge.
  variance_gain_se: The standard error of variance_gain.
  matched_gain_se: The standard error of matched_gain.
compares_methods: true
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
  mus: *grid
  matched_penalties: {type: array, minItems: 1, uniqueItems: true, items: {type: number, exclusiveMinimum: 0}, description: Further τ at which the variances are compared.}
default:
  covariates: 200
  noise_sd: 0.09
  replicates: 40
  sample_sizes: [50, 100, 150, 200, 250, 300, 350, 400, 450, 500]
  alphas: {base: 1.3, first: -40, last: 39}
  mus: {base: 2, first: 0, last: 29}
  matched_penalties: [0.2, 0.3]
quick:
  covariates: 20
  replicates: 4
  sample_sizes: [10, 20, 50]
  matched_penalties: [0.35, 0.5]
large:
  covariates: 400
  replicates: 1000
  sample_sizes: [100, 200, 300, 400, 500, 600, 700, 800, 900, 1000]
