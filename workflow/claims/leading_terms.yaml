caveats:
  - The paper gives no sample sizes for this figure, so they are ours.
  - Its experiment lies outside the hypotheses of its Theorem 2.4. These verdicts are on what its Section 4 reports.
claims:
  bias:
    claim: For large $\mu$, the leading term $b_\lambda$ accounts for the estimate's bias
    kind: paper A's claim
    source: Section 4, Figure 1
    condition: The paper's design, $\mu$ ≥ <min mu>
    measured: The ratio of their norms is <ratio:.4f> there, and as low as <min any_ratio:.2g> for smaller $\mu$.
    rule: Holds if the ratio is within 1% of one at every $\lambda$, for $\mu$ ≥ 100.
    panel: a
  fluctuation:
    claim: For large $n$, the leading term $\tilde\zeta$ accounts for the estimate's fluctuation
    kind: paper A's claim
    source: Section 4, Figure 1
    condition: The paper's design, $n$ = <max n>
    measured:
      - At the best $\lambda$ the ratio of their norms is <first:.2f> for $n$ = <min n>, and <last:.2f> for $n$ = <max n>.
      - There it is <ratio:.2f> over all $\lambda$.
    rule: >-
      Holds if at the largest $n$ the mean ratio is within 5%, plus three standard errors, of one at
      every $\lambda$; qualified if only at the best $\lambda$.
    plainer: with no allowance for Monte Carlo error
    panel: b, c
