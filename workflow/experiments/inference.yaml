title: Which effects are real, and how sure
paper: eivfit
order: 130
caption: >-
  False positives, coverage and width of 95% intervals from least squares, the textbook correction
  and CorrectedLinearRegression, against the sample size $n$ and the covariates per row $d_1/n$.
  Below, how often a study of pure noise has a finding when its responses are rare or skewed, and how
  many real effects are found.
alt: >-
  Eight charts. As the sample grows, least squares declares ever more zero effects and covers ever
  fewer real ones, while corrected intervals hold their level. With rare or skewed responses, the
  classical and robust tests have false findings in many studies, and ours in few.
columns:
  sweep: "What varies (n, or the ratio of covariates to rows), or the design of a study of many responses."
  n: The number of rows.
  covariates: The number of covariates, $d_1$.
  method: Least squares, the textbook correction, or CorrectedLinearRegression (corrected); for studies, least squares with the classical or the HC2 variance.
  false_positives: The share of zero effects whose interval excludes zero.
  coverage: The share of real effects that their interval contains.
  false_findings: The share of studies of pure noise that have a finding, at a false discovery rate of 5%.
  power: The share of real effects found, when 5 of the 100 responses have one.
  unbounded: The share of intervals that are infinite.
  false_positives_se: The Monte Carlo standard error of false_positives.
  coverage_se: The Monte Carlo standard error of coverage.
  false_findings_se: The Monte Carlo standard error of false_findings.
  power_se: The Monte Carlo standard error of power.
  draws: The number of draws.
  slope: The median estimate of a real effect, over its true size.
  width: The median width of an interval, over the size of a real effect.
batches: 2
compares_methods: true
schema:
  reliability: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
  correlation: {type: number, minimum: 0, exclusiveMaximum: 1, description: Between neighbouring error-free covariates.}
  signal: {type: number, exclusiveMinimum: 0, description: The variance that the covariates explain; the residual's is 1.}
  sample_sizes: {type: array, minItems: 2, items: {type: integer, minimum: 20}}
  covariates: {type: integer, minimum: 2, maximum: 15, description: Held while n varies.}
  ratios: {type: array, minItems: 1, items: {type: number, exclusiveMinimum: 0, maximum: 0.8}, description: Covariates per row.}
  n: {type: integer, minimum: 20, description: Held while the ratio varies.}
  replicates: {type: integer, minimum: 2}
  designs:
    description: Studies of 100 responses. The effect is the group's shift in a mean, or in the chance of an event.
    type: object
    minProperties: 1
    propertyNames: {not: {enum: [n, ratio]}}
    additionalProperties:
      type: object
      additionalProperties: false
      required: [n, group, responses, effect]
      properties:
        n: {type: integer, minimum: 10}
        group: {type: integer, minimum: 2}
        responses: {enum: [normal, uneven, log-normal, rare, mostly zero]}
        effect: {type: number}
default:
  reliability: 0.8
  correlation: 0.5
  signal: 3.0
  sample_sizes: [50, 150, 500, 1500, 5000]
  covariates: 6
  ratios: [0.03, 0.1, 0.2, 0.3, 0.4]
  n: 200
  replicates: 250
  designs:
    Normal: {n: 100, group: 50, responses: normal, effect: 0.7}
    Twice the spread: {n: 200, group: 20, responses: uneven, effect: 2}
    Log-normal: {n: 200, group: 20, responses: log-normal, effect: 2.2}
    Rare events: {n: 200, group: 20, responses: rare, effect: 0.3}
    Mostly zero: {n: 500, group: 30, responses: mostly zero, effect: 0.4}
quick:
  sample_sizes: [50, 2000]
  ratios: [0.05, 0.4]
  n: 100
  replicates: 10
large:
  n: 500
  replicates: 10000
