caveats:
  - Where the corollary applies, the error is nearly all bias, so a flat risk there says little of the bound's other terms.
  - All dimensions share their draws, so the simulated risks err together.
claims:
  bound:
    claim: With summable eigenvalues, neither the excess risk nor its bound grows with the number of covariates
    kind: paper A's claim
    source: Corollary 2.7
    statements: [A Corollary 2.7]
    condition: Gaussian covariates, and $n$ = <n:.3g> so that the hypotheses are met
    measured:
      - Over $d$ = <simulated> the risk changes by at most <max change:.2%>.
      - Over $d$ = <d> no term of the bound changes by more than <growth:.1%>, or <late:.2%> over the last tenfold.
      - The bias term is <min bias:.0%> of the bound or more.
    rule: >-
      Needs the hypotheses at every $d$. Holds if the bound is never exceeded, each of its terms
      changes by under 5% over the last tenfold of $d$, and the simulated risk (plus three standard
      errors) by under 5% over all $d$.
    plainer: asking each term to change by under 5% over all $d$
    panel: c
  small_sample:
    claim: With summable eigenvalues, the excess risk does not grow with the number of covariates in a small sample either
    kind: our observation
    statements: [A Corollary 2.7]
    condition: Gaussian covariates, $n$ = <n>, outside Corollary 2.7's hypotheses
    measured:
      - Over $d$ = <simulated> the risk changes by at most <max change:.2%>.
      - With eigenvalues that are not summable it grows by a factor of <contrast:.1f>.
    rule: Holds if the risk, plus three standard errors, changes by under 5% over all $d$.
    panel: a
