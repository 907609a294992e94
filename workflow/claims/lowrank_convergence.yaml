caveats:
  - The penalty is below what Theorem 2 allows, so no result here counts for or against the paper.
  - The penalty and the radius are set from the truth, which no user has.
  - No method can certify a global minimum where $\Gamma$ is indefinite, so distances are to the best point found.
claims:
  convex: &linear
    claim: Paper B's proximal gradient converges linearly to one point from every start tried, when $\Gamma$ is positive definite
    kind: our observation
    statements: [B Theorem 2]
    condition: A $\lambda$ below what Theorem 2 allows; $n$ = <n>, $\omega/\|\Theta^*\|_*$ = <radius:g>
    measured:
      - The mean optimisation error reaches $10^{-6}$ on <reached> of <curves> curves.
      - That takes <steps> steps.
      - After <last> steps the worst run is <worst:.2g> from the best minimiser found, and the statistical error is <error:.2f>.
    rule: >-
      The runs agree if each ends nearer the best minimiser found than the typical statistical error.
      A curve is linear, however slow, if until it reaches $10^{-6}$ its median logarithm falls over
      the last third of the steps by at least 0.75 of its fall over the middle third. Holds if the
      runs agree and every curve is linear; with a qualification if they only agree.
    panel: <panels>
  tight:
    <<: *linear
    claim: Paper B's proximal gradient converges linearly to one point from every start tried, even when $\Gamma$ is indefinite, if the radius $\omega$ is tight
  loose:
    <<: *linear
    claim: When $\Gamma$ is indefinite and the radius $\omega$ is loose, the start decides where paper B's proximal gradient ends
    rule: Holds if some run ends farther from the best minimiser found than the typical statistical error.
    headline: >-
      With fewer rows than covariates, a penalty below its theorem's, and a radius <radius:g> times the
      truth's nuclear norm, the answer of paper B's algorithm depends on where it starts: the
      relative error is <error:.1f>.
    headline_needs: holds
