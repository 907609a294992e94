caveats:
  - We reconstructed every statement from the paper's proofs, several of which have flaws. The table of statements lists them.
  - We added a hypothesis to Theorem 2, $\lambda \ge 32\xi\omega/(1-\kappa)$. Its proof needs that, and the proofs do not state it.
  - The penalties and the radius are set from the truth, and the covariates are independent and Gaussian.
  - The propositions name no constants, so we can only ask whether one constant serves at every size.
claims:
  frobenius: &bound
    claim: The squared Frobenius error of paper B's estimator is at most $544R_q(\lambda/\alpha_1)^{2-q}$
    kind: paper B's claim
    source: Theorem 1, reconstructed from the proofs
    statements: [B Theorem 1]
    condition: 'A truth of <truths: or > low rank, $d_1$ = <d>, $n$ = <n>, and the least $\lambda$ allowed'
    measured:
      - &counts Exceeded in <violations> of the <tested> cases that meet the hypotheses and could have failed, among <draws> tried.
      - &loose By setting, the bound is <looseness:.3g> times the observed value.
      - &needed "Terms without which the bound fails: <needed>."
      - &idle "Terms that no case tests: <idle>."
      - &unmet "Unmet: <unmet:; >."
    rule: <rule>
    panel: a
  nuclear:
    <<: *bound
    claim: The error of paper B's estimator in nuclear norm is at most $(4+32\sqrt{17})R_q(\lambda/\alpha_1)^{1-q}$
    panel: b
  steps: &theorem_2
    <<: *bound
    claim: After the $T$ steps that Theorem 2 gives, proximal gradient is within $\delta$ of the least objective
    source: Theorem 2, reconstructed from the proofs, with a hypothesis that we added
    statements: [B Theorem 2]
    condition:
      - 'A truth of <truths: or > low rank, $d_1$ = <d>, $n$ = <n>, and the least $\lambda$ allowed.'
      - We added the hypothesis $\lambda \ge 32\xi\omega/(1-\kappa)$, which the proof needs
    measured:
      - *counts
      - Of those, <at_once> are at settings where one step is typically enough.
      - *loose
      - *needed
      - *idle
      - *unmet
    panel: c
  distance:
    <<: *theorem_2
    claim: >-
      Once proximal gradient is within $\delta$ of the least objective, its squared distance to the
      minimiser is at most $(4/\alpha_1)(\delta+\delta^2/(2\tau\omega^2)+2\tau\bar\varepsilon^2)$
    measured: [*counts, *loose, *needed, *idle, *unmet]
    panel: d
  rate:
    claim: For a truth of exactly low rank, the error of paper B's estimator scales as $\sqrt{d_1/n}$ up to very large samples
    kind: paper B's claim
    source: Theorem 1 with Propositions 2 and 4, reconstructed from the proofs
    statements: [B Theorem 1, B Proposition 2, B Proposition 4]
    condition: The least $\lambda$ that Theorem 1 allows; $d_1$ = <d> and $n/d_1$ = <ratio>
    measured: >-
      Over noise and missing values, the exponent is <in_n:.3f> in $n$ and <in_d:.3f> in $d_1$, against
      ∓0.5. Standard errors are up to <max se:.3f>.
    rule: >-
      The error's logarithm is regressed on $\log n$ and $\log d_1$. Holds if both exponents are within
      0.05, plus three standard errors, of the prediction for both corruptions; with a qualification
      if only that of $n$ is.
    plainer: without the allowance of 0.05
    panel: a
    headline: >-
      With <ratio> rows a covariate, a truth of exactly low rank and Theorem 1's own penalty, the
      error of paper B's estimator falls as $n$ to the power <in_n:.2f>. Its theory says −0.5.
  nonconvex:
    claim: For a truth of exactly low rank, neither theorem of paper B says anything where $\Gamma$ is indefinite, so that the problem is not convex
    kind: our observation
    statements: [B Theorem 1, B Theorem 2]
    condition: $q$ = 0, for which it follows from the theorems as we reconstruct them; checked at $n$ = <n>
    measured:
      - Theorem 1 is true there, but its bound is <excess:.3g> times the error of the worst feasible point.
      - Theorem 2's hypotheses are met in <met> of <cases> cases.
      - For $q > 0$ we have no proof. At the one value tried, Theorem 1's bound is <near:.3g> times that error.
    rule: >-
      Holds if, at the settings where $\Gamma$ is always indefinite, Theorem 1 never beats the bound
      that feasibility alone gives, and Theorem 2 never applies.
    panel: a, c
    headline: >-
      For a truth of exactly low rank, paper B's two theorems, as we reconstruct them, say nothing in
      the nonconvex case that motivates them. The bound on the error is then <excess:.0f> times the
      largest error possible.
    headline_needs: holds
  tolerance:
    claim: Paper B's Theorem 2, with the hypothesis that we added, admits only a negligible tolerance $\tau$
    kind: our observation
    statements: [B Theorem 2]
    condition: The least $\lambda$ and the largest $\delta$ that the theorem allows
    measured:
      - On each sample we doubled $\tau$ for as long as the hypotheses held. It reached at most <max tolerance:.2g> times $\alpha_1$.
      - These <cases> cases count in the theorem's verdicts.
      - With the propositions' curvatures the theorem promises $\kappa$ = <kappa:.3g>, where a step shrinks the gap by a factor of <contraction:.2g>.
    rule: Holds if no $\tau$ over 1% of $\alpha_1$ meets the hypotheses on any sample.
    panel: c, d
  additive_curvature: &curvature
    claim: With additive noise, $\Gamma$ has the curvatures $\alpha_1$ and $\alpha_2$ up to a tolerance $\tau$ of order $d_2^2\max(d_1,d_2)/n$
    kind: paper B's claim
    source: Proposition 1, reconstructed from the proofs
    statements: [B Proposition 1]
    condition: One response, $d_1$ = <d>, $n/d_1$ = <ratio:g>
    measured:
      - The least valid $\tau$ is positive in <positive> of <draws> draws.
      - For each dimension the constant that it needs peaks at <peak:.2g>, and is <last:.2g> at the largest $n$.
      - The factor $d_2^2$ is untested, and needless, since $\Gamma$ does not involve the responses.
    rule: >-
      One constant must serve for all $n$ and $d_1$. We take the mean, over draws, of the least
      constant that covers the draw. Holds if it has fallen to half its peak by the largest $n$, and
      no peak is over twice that of the fewest covariates; with a qualification if only the first is so.
    panel: e
  additive_deviation: &deviation
    claim: With additive noise, the deviation $\mathrm{dev}$ is at most a constant times $\phi\sqrt{\max(d_1,d_2)/n}$
    kind: paper B's claim
    source: Proposition 2, reconstructed from the proofs
    statements: [B Proposition 2]
    condition: $n$ = <n>, $d_1$ = <d>
    measured:
      - The exponent is <in_n:.3f> in $n$ and <in_d:.2f> in the dimension, with standard errors up to <max se:.3f>.
      - The constant is <constant:.2f>, and <alone:.2f> where one term of $\phi$ stands alone.
      - *needed
    rule: >-
      Holds if the exponent in $n$ is at most −1/2 + 0.05, plus three standard errors, and the fitted
      constant varies less than twofold over all sizes; with a qualification if only the first is so.
    plainer: without the allowance of 0.05
    panel: f
  missing_curvature:
    <<: *curvature
    claim: With missing values, $\Gamma$ has the curvatures $\alpha_1$ and $\alpha_2$ up to a tolerance $\tau$ of order $d_2^2\max(d_1,d_2)/n$
    source: Proposition 3, reconstructed from the proofs
    statements: [B Proposition 3]
  missing_deviation:
    <<: *deviation
    claim: With missing values, the deviation $\mathrm{dev}$ is at most a constant times $\phi\sqrt{\max(d_1,d_2)/n}$
    source: Proposition 4, reconstructed from the proofs
    statements: [B Proposition 4]
