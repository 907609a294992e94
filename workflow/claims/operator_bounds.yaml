caveats:
  - The designs that meet the hypotheses are ours. They are Gaussian, and most have 5 covariates and far more rows than any study.
  - A bound that is thousands of times too large would hold for many a wrong formula. Each verdict says how loose it is, and which terms no case tests.
  - On the paper's own design, the Gaussian values stand in for the unknown constants $C$ and $\sigma$.
  - No Hessian is evaluated, so the convexity that Lemma A.1 and Proposition H.4 add to Lemma 3.1 is not tested.
claims:
  bias: &bound
    claim: The estimate's bias is $b_\lambda$, up to a remainder of order $1/\mu$
    kind: paper A's claim
    source: Theorem 2.3
    statements: [A Theorem 2.3]
    condition: Tested with <where:; >
    measured:
      - &counts Exceeded in <violations> of the <tested> cases that meet the hypotheses and could have failed, among <draws> tried.
      - &loose By setting, the bound is <looseness:.3g> times the observed value.
      - &needed "Terms without which the bound fails: <needed>."
      - &idle "Terms that no case tests: <idle>."
      - &unmet "Unmet: <unmet:; >."
    rule: <rule>
    panel: a, b
  fluctuation:
    <<: *bound
    claim: The estimate's fluctuation is $\tilde\zeta$, up to a remainder that falls with $n$ and $\mu$
    source: Theorem 2.4
    statements: [A Theorem 2.4]
  covariance:
    <<: *bound
    claim: The sample moments' error $\|B(S-\Sigma)A^\top\|_F$ is bounded through effective ranks, for any matrices $A$ and $B$
    source: Theorem 2.5
    statements: [A Theorem 2.5]
    condition: Four pairs of matrices, with <where:; >
  noise:
    <<: *bound
    claim: The noise $\|BU\|$ is bounded through an effective rank, for any matrix $B$
    source: Theorem 2.6
    statements: [A Theorem 2.6]
    condition: Four matrices, with <where:; >
  risk:
    <<: *bound
    claim: The root of the excess risk is at most the sum of a bias, a noise, a design and a remainder term
    source: Corollary 2.7
    statements: [A Corollary 2.7]
    panel: a, b, d
    measured:
      - *counts
      - Where its bias term dominates, which it states exactly, the bound is <by_bias:.3g> times the observed value.
      - Where its noise term does, it is <by_noise:.3g> times.
      - Where its remainder does, it is <by_remainder:.3g> times.
      - *needed
      - *idle
      - *unmet
    headline:
      - Paper A's bound on the error was exceeded in <violations> of <tested> cases that meet its hypotheses.
      - With 5 Gaussian covariates, those ask for <least:.2g> rows at $\lambda$ = <least_alpha:.2g>.
      - "At $\\lambda$ = <fewer_alpha:.2g> they ask for <fewer:.0e>: a larger penalty needs fewer rows, but shrinks the estimate more."
  split_risk:
    <<: *bound
    claim: The root of the excess risk is bounded through the parts of $\theta^\circ$ before and after $k^*$
    source: Eq. (16)
    statements: []
  ridge_variance:
    <<: *bound
    claim: Ridge's variance is at most $(k^* + r_2)/n$ times a constant, for which we take the noise variance plus 1%
    source: Eq. (18)
    statements: []
    plainer: without that 1%
  region:
    <<: *bound
    claim: The estimate, its population version and Algorithm 1's start obey four bounds, on $\|\theta\|$, $\|\theta-\theta^*\|$, $\|\eta-Z\|$ and $\|A\|$
    source: Lemma 3.1
    statements: [A Lemma 3.1]
  algorithm:
    <<: *bound
    claim: Algorithm 1's distance to the estimate shrinks by $\rho_0^2$ a step
    source: Theorem 3.3
    statements: [A Theorem 3.3]
    condition: The first three steps, with <where:; >
  split_bias:
    <<: *bound
    claim: The leading bias $\|\Sigma^{1/2}b_\lambda\|$ is bounded through the parts of $\theta^\circ$ before and after $k^*$
    source: Lemma G.1, first
    statements: [A Lemma G.1]
  split_design:
    <<: *bound
    claim: The factor $\|\Sigma^{3/2}b_\lambda\|$ of the risk's design term is bounded through the parts of $\theta^\circ$ before and after $k^*$
    source: Lemma G.1, second
    statements: [A Lemma G.1]
  ridge_bias:
    <<: *bound
    claim: The squared leading bias is at most twice ridge's, at $2\lambda = \tau^2$
    source: Lemma G.2
    statements: [A Lemma G.2]
    panel: a
  orders:
    claim: The remainders in Theorems 2.3 and 2.4 shrink at least as $1/\mu$ and $1/n$, outside those theorems' hypotheses too
    kind: our observation
    statements: [A Theorem 2.3, A Theorem 2.4]
    condition: Gaussian covariates, $d$ = <d>
    measured: >-
      The bias's remainder has the exponent <in_mu:.2f> in $\mu$. The fluctuation's has <in_n:.2f> in
      $n$, where its leading term has <leading:.2f>.
    rule: The bounds are too loose to show this. Holds if both remainders' log-log slopes are under −0.9.
    panel: e, f
  own_design:
    claim: Paper A's own experiment lies outside the hypotheses of its Theorems 2.4 and 3.3, Corollary 2.7 and Lemma 3.1
    kind: our observation
    condition: $d$ = <d>, $n$ = <n>
    measured:
      - They are met in <met> of <draws> cases, and the paper does not say that they are. Corollary 2.7 would need <least:.0e> rows.
      - *unmet
    rule: Holds if no case meets all the hypotheses of any of the four.
    panel: c
  ninth_equation:
    claim: The proof of paper A's Theorem 2.4 needs $r^2$ where the second condition of eq. (9) prints $r$
    kind: our observation
    statements: [A Theorem 2.4]
    condition: A large effective rank, $d$ = <max d>
    measured:
      - The proof takes $395\|S-\Sigma\|_F \le \sqrt{\lambda}/2$ from that condition. With $r^2$ it follows from eq. (31).
      - With every printed hypothesis met, it fails in <failed> of <draws> draws, by a factor of <factor:.1f>.
      - The theorem's conclusion was exceeded in <exceeded> of those draws.
    rule: >-
      Holds if, where the printed hypotheses are met, the step fails more often than the theorem's
      probability allows. Otherwise the point is not exercised.
    panel: a
