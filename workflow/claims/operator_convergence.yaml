caveats:
  - The paper's design lies outside Theorem 3.3's hypotheses, and the paper reports no such experiment. So neither result counts for or against it.
claims:
  linear:
    claim: Paper A's Algorithm 1 converges linearly to the global minimiser, even where no theorem says so
    kind: our observation
    statements: [A Theorem 3.3]
    condition: &outside The paper's design, outside Theorem 3.3's hypotheses; $\mu$ = <mu:.3g>
    measured:
      - Linear for <linear> of <runs> values of $\mu$.
      - Those that come within $10^{-6}$ take <steps> steps.
      - For $\mu$ = <slow:.3g>, <waited> steps are not enough.
    rule: >-
      A run is linear, however slow, if its rate over its last third is positive by three standard
      errors and at least 0.75 of that over its middle third. Holds if that is so for every $\mu$;
      qualified if only for the paper's $\mu$ ≥ 1.
    plainer: asking every run to come within $10^{-6}$
    panel: a
  faster:
    claim: Paper A's Algorithm 1 converges faster as $\mu$ grows, as its Section 3 expects, even where no theorem says so
    kind: our observation
    statements: [A Theorem 3.3]
    condition: *outside
    measured: A step gains <rate:.2g> digits.
    rule: Holds if each $\mu$'s rate exceeds that of the next smaller $\mu$ by three standard errors.
    panel: b
