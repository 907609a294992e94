title: Refitting the operator lowers the double-descent peak
paper: A
original: Figure 2, right
order: 30
caption: >-
  With too small a penalty the risk peaks where rows and covariates are equally many. The best
  finite $\mu$ lowers the peak: a little on the paper's grid of $\mu$, and more on a grid that goes
  below 1.
alt: >-
  Two line charts of risk. With a tiny penalty the risk peaks where rows equal covariates; the
  paper's grid of weights lowers the peak a little, and smaller weights remove it.
columns:
  n: The number of rows.
  multiple: $\lambda$ ÷ the plug-in's best penalty at this $n$.
  alpha: The penalty $\lambda$.
  grid: >-
    Where $\mu$ was chosen (infinite for the plug-in, the paper's grid, or that grid extended
    downwards).
  mu: The best $\mu$ there.
  risk: The mean excess risk.
  gain: 1 − the risk ÷ the plug-in's at the same $\lambda$.
  closed_form: The plug-in's risk from the formula, with no simulation.
  risk_se: The standard error of risk.
  gain_se: The standard error of gain.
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
  multiples: {type: array, minItems: 1, uniqueItems: true, items: {type: number, exclusiveMinimum: 0}}
  extension: {type: integer, minimum: 0, description: Points by which the grid of μ is continued downwards.}
  candidates: {type: integer, minimum: 1, description: Grid points of least closed-form risk that are simulated to find the best λ.}
default:
  covariates: 200
  noise_sd: 0.09
  replicates: 40
  sample_sizes: [50, 100, 150, 200, 250, 300, 350, 400, 450, 500]
  alphas: {base: 1.3, first: -40, last: 39}
  mus: {base: 2, first: 0, last: 29}
  multiples: [1.0e-6, 1.0e-4, 1.0e-2, 1, 2]
  extension: 14
  candidates: 9
quick:
  covariates: 20
  replicates: 4
  sample_sizes: [10, 20, 50]
large:
  covariates: 400
  replicates: 1000
  sample_sizes: [100, 200, 300, 400, 500, 600, 700, 800, 900, 1000]
