caveats:
  - Both penalties, and the radius, are set from the truth, which no user has.
  - The abstract reports consistency "under high-dimensional scaling". We lack the settings of those simulations, so that claim has no verdict. The rate is judged for the paper only with at least 16 rows a covariate.
  - With about as many covariates as rows the problem is not convex, and the solver's answer need not be the global minimiser.
claims:
  theorem_exact: &rate
    claim: For a truth of exactly low rank, the error of paper B's estimator scales as $\sqrt{d/n}$
    kind: paper B's claim
    source: Theorem 1 with Propositions 2 and 4, reconstructed from the proofs
    statements: [B Theorem 1, B Proposition 2, B Proposition 4]
    condition: The least $\lambda$ that Theorem 1 allows; $d$ = <d> and $n/d$ = <ratio>, so many more rows than covariates
    measured: &exponents >-
      Over noise and missing values, the exponent is <in_n:.3f> in $n$ and <in_d:.3f> in $d$, against
      ∓<predicted:.3g>. Standard errors are up to <max se:.3f>.
    rule: >-
      The error's logarithm is regressed on $\log n$ and $\log d$. Holds if both exponents are within
      0.05, plus three standard errors, of the prediction for both corruptions; with a qualification
      if only that of $n$ is.
    plainer: without the allowance of 0.05
    panel: e, g
    headline: >-
      With noisy or missing covariates, a truth of exactly low rank, Theorem 1's own penalty and
      <ratio> rows a covariate, the error of paper B's estimator falls as $n$ to the power
      <in_n:.2f>. Its theory says −<predicted:.3g>.
  theorem_near:
    <<: *rate
    claim: For a truth of nearly low rank, the error of paper B's estimator scales as $(d/n)^{1/2-q/4}$
    condition: The least $\lambda$ that Theorem 1 allows; $q$ = <q:g>, $d$ = <d> and $n/d$ = <ratio>
    panel: f, h
    headline: ""
  ordinary_exact: &ours
    <<: *rate
    claim: For a truth of exactly low rank, the rate $\sqrt{d/n}$ holds at a smaller, ordinary penalty too
    kind: our observation
    source: ""
    statements: [B Theorem 1]
    condition: A $\lambda$ below what Theorem 1 allows; $d$ = <d> and $n/d$ = <ratio:g>
    headline: ""
  ordinary_near:
    <<: *ours
    claim: For a truth of nearly low rank, the rate $(d/n)^{1/2-q/4}$ holds at a smaller, ordinary penalty too
    panel: f, h
  few_rows:
    <<: *ours
    claim: For a truth of exactly low rank, the rate $\sqrt{d/n}$ holds with under 16 rows a covariate too
    measured:
      - *exponents
      - With no more rows than covariates, the error is <ordinary:.2f> times that of the zero estimate, and <theorem:.2f> times at Theorem 1's penalty.
