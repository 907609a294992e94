title: Two parameters act as one penalty
paper: A
order: 40
caption: >-
  The error-in-operator estimate is the plug-in estimate at a penalty $\kappa/2$ that depends on the
  data. The panels show how that varies with $\mu$, and that Algorithm 1's limits lie on the
  plug-in's path.
alt: >-
  Three charts. The effective penalty levels off at the nominal one as the operator's weight grows,
  and the algorithm's limits lie on the plug-in estimate's path to within rounding error.
columns:
  series: >-
    What the row gives (the mean effective penalty, a limit of the algorithm, or a point of the
    plug-in's path).
  alpha: The penalty $\lambda$.
  mu: The weight $\mu$ on the operator.
  effective_alpha: The effective penalty $\kappa/2$.
  effective_alpha_se: The standard error of effective_alpha.
  gap: The relative distance from Algorithm 1's limit to the plug-in at $\kappa/2$.
  nominal_gap: The same to the plug-in at $\lambda$.
  risk: The excess risk on the first replicate.
schema:
  covariates: {type: integer, minimum: 1}
  noise_sd: {type: number, exclusiveMinimum: 0}
  replicates: {type: integer, minimum: 2}
  sample_size: {type: integer, minimum: 2}
  alphas: {type: array, minItems: 1, uniqueItems: true, items: {type: number, exclusiveMinimum: 0}}
  mus: &grid
    description: The powers of `base` from `first` to `last`.
    type: object
    additionalProperties: false
    required: [base, first, last]
    properties: {base: {type: number, exclusiveMinimum: 1}, first: {type: integer}, last: {type: integer}}
  checked_mus: {type: array, minItems: 1, uniqueItems: true, items: {type: number, exclusiveMinimum: 0}}
  iterations: {type: integer, minimum: 3, description: The most steps of Algorithm 1.}
default:
  covariates: 200
  noise_sd: 0.09
  replicates: 40
  sample_size: 200
  alphas: [1.0e-5, 1.0e-3, 1.0e-1]
  mus: {base: 1.5, first: -17, last: 11}
  checked_mus: [0.1, 0.2, 0.4, 1, 4]
  iterations: 3000
quick:
  covariates: 20
  replicates: 4
  sample_size: 20
  checked_mus: [0.4, 1, 4]
large:
  covariates: 400
  replicates: 1000
  sample_size: 400
