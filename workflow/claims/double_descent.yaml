caveats:
  - The best $\lambda$ and $\mu$ are chosen on the true risk, as in the paper.
  - The best $\mu$ of the paper's grid lies at its lower end, so the size of the effect depends on that grid.
claims:
  peak:
    claim: A finite $\mu$ mitigates double descent when $\lambda$ is too small
    kind: paper A's claim
    source: Section 4, Figure 2
    condition: At the peak, $n$ = <n>, with $\lambda/\lambda_{\mathrm{opt}}$ = <multiple:.3g> and the paper's grid of $\mu$
    measured:
      - The best $\mu$ lowers the risk by <gain:.0%> (standard error up to <max se:.0%>), and by <extended:.0%> with the grid continued downwards.
      - Tuning $\lambda$ alone lowers it by <tuned:.0%>.
    rule: >-
      Qualified if the best $\mu$ lowers the risk by 1% and by three standard errors; holds if it
      also removes half of the peak's height above the tuned risk.
    plainer: asking only for a clear fall
    panel: a, b
    headline: >-
      With a penalty <multiple:.3g> times the best, the risk peaks where rows and covariates are
      equally many. On paper A's design, refitting the operator lowers that peak by <gain:.0%> on its
      grid of $\mu$, and by <extended:.0%> with smaller $\mu$. Tuning the penalty alone lowers it by <tuned:.0%>.
  plug_in:
    claim: The error-in-operator estimate has a smaller risk than the plug-in estimate
    kind: paper A's claim
    source: Section 1
    condition: The paper's design, at the same $\lambda$; Section 4 limits the claim to $\lambda < \lambda_{\mathrm{opt}}$
    measured: >-
      Clearly smaller at <wins> of the <small> settings with $\lambda < \lambda_{\mathrm{opt}}$, by up
      to <max gain:.0%>, and at <other_wins> of the <others> others.
    rule: >-
      A gain is clear if it is over 1% and three standard errors. Holds if there is one at
      $\lambda_{\mathrm{opt}}$ for every $n$; qualified if at some setting.
    plainer: comparing the two only once they are tuned
    panel: a
  no_effect:
    claim: A finite $\mu$ has no effect on the risk when $\lambda \ge \lambda_{\mathrm{opt}}$
    kind: paper A's claim
    source: Section 4, Figure 2
    condition: The paper's design and grids
    measured: The best $\mu$ lowers the risk by at most <max gain:.2%>, with standard errors up to <max se:.2%>.
    rule: >-
      Holds if at every $n$ the best $\mu$'s gain, plus three standard errors, is under 2%; qualified
      if no gain is above 2% by three standard errors.
    panel: a
  closed_form:
    claim: A closed-form curve, derived here, gives the risk of the plug-in estimate, through the double-descent peak
    kind: our observation
    condition: The paper's design, $n$ = <n>
    measured: Close at <close> of <points> points. The median difference is <median:.1%>, and the largest <max miss:.1%>.
    rule: <rule>
    plainer: with no allowance for Monte Carlo error
    panel: a
