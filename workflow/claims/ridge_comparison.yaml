caveats:
  - This is one design, the paper's, whose covariates have no measurement error.
  - As in the paper, the best penalties are chosen on the true risk. The paper gives no grid for ridge, which takes that of $\lambda$.
  - The gains are a few standard errors, so the number of sample sizes with a clear one changes with the seed.
claims:
  ridge:
    claim: The error-in-operator estimate has a smaller risk than ridge
    kind: paper A's claim
    source: Sections 1 and 4, Figure 2
    condition: The paper's design, $n$ = <n>, both tuned on the truth
    measured: &gains >-
      Clearly better at <wins> and clearly worse at <losses> of <sizes> sample sizes. The gain is
      <gain:z.1%>, with standard errors up to <max se:.1%>.
    rule: &beats >-
      A paired difference is clear if it is over 1% and three standard errors. Holds if there is a
      clear gain at every $n$; qualified if at some $n$, with no clear loss.
    panel: b
    headline: >-
      On paper A's design, with both tuned on the truth, its estimator's risk is <gain:z.0%> below
      ridge's: clearly below at <wins> of <sizes> sample sizes.
  cross_validated:
    claim: With both tuned by cross-validation, paper A's plug-in estimate has a smaller risk than ridge
    kind: our observation
    condition: The paper's design, $n$ = <n>, both tuned by leave-one-out
    measured: *gains
    rule: *beats
    panel: b
    headline: >-
      On paper A's design, with both tuned by cross-validation as a user would, its plug-in estimate's
      risk is <gain:z.0%> below ridge's: clearly below at <wins> of <sizes> sample sizes.
  plug_in:
    claim: Once $\lambda$ is tuned, the error-in-operator and plug-in estimates have the same risk
    kind: our observation
    condition: The paper's design, $n$ = <n>, both tuned on the truth
    measured: The gain on the plug-in is <gain:z.1%>. The difference is clear at <differs> sample sizes, as the paper's Section 4 would expect.
    rule: A paired difference is clear if it is over 1% and three standard errors. Holds if none is.
    panel: b
  variance:
    claim: At $2\lambda = \tau^2$, with ridge's best $\tau$, paper A's estimate has a smaller variance than ridge
    kind: paper A's claim
    source: Section 2, which Section 4 gives as the reason for its gain
    condition: The paper's design, $n$ = <n>, $\mu = \infty$, $\tau$ = <tau:.2g>
    measured:
      - Given the covariates, the variance is <ratio:.2f> times ridge's, and <last:.2f> times at the largest $n$.
      - The paper's argument is about the eigenvalues of $\Sigma$ that are under $\tau$, and here <tail> of them are.
      - With each estimate at its own best penalty, the ratio is <tuned:.2f>.
    rule: &variance >-
      The paper compares orders of magnitude as $n$ grows. Holds if at the largest $n$ the variance
      is lower by 1% and by three standard errors.
    plainer: &everywhere asking the same at every $n$
    panel: c
    headline: >-
      Paper A expects a smaller variance than ridge's at matched penalties. At the penalties of its
      experiment the variance is <ratio:.2f> times ridge's. But its argument is about the
      covariance's eigenvalues that are below the penalty, and there <tail> of them are.
  variance_with_tail:
    claim: At $2\lambda = \tau^2$, with a $\tau$ above many eigenvalues, paper A's estimate has a smaller variance than ridge
    kind: paper A's claim
    source: Section 2
    condition: The paper's design, $n$ = <max n>, $\mu = \infty$, $\tau$ = <tau:.2g>, far above ridge's best
    measured:
      - Given the covariates, the variance is <last:.2f> times ridge's, and tends to <limit:.2f> times as $n$ grows.
      - Over $n$ = <n> the ratio is <ratio:.2f>. There are <tail> eigenvalues under $\tau$.
    rule: *variance
    plainer: *everywhere
    panel: c
    headline: >-
      At penalties far above the best, with <tail> eigenvalues below them, paper A's variance is
      <last:.2f> times ridge's on its design with <max n> rows, and tends to <limit:.2f> times.
    headline_needs: holds
  closed_form:
    claim: A closed-form curve, derived here, gives the risk of tuned ridge and of the tuned plug-in estimate
    kind: our observation
    condition: The paper's design, $n$ = <n>
    measured: Close at <close> of <points> points. The median difference is <median:.1%>, and the largest <max miss:.1%>.
    rule: <rule>
    plainer: with no allowance for Monte Carlo error
    panel: a
