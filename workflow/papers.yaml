# What the pages say of the papers, of their symbols and of their own tables. TeX goes between
# dollar signs. The words of each verdict are in claims/.

about: >-
  eivfit is a Python package for regression on covariates that are measured with error. It has both
  papers' estimators, and three that go beyond them. CorrectedLowRankCV is paper B's, made convex and
  tuned by cross-validation. CorrectedEnsembleCV averages corrected low-rank, sparse and ridge fits.
  CorrectedLinearRegression shrinks nothing, and gives intervals and tests. The papers' claims are
  tested by simulation alone. Real brain data serve only our own observations, and the tests of
  eivfit's estimators.

rules:
  - >-
    Each verdict is computed from the results, by a rule that its row states. The rules were written
    after first runs, so they are not preregistered. Where a plainer rule that we tried gives another
    verdict, the row says so.
  - >-
    A result counts for or against a paper only if it was measured inside a theorem's hypotheses, or
    on the design of the paper's own experiment. Any other is our observation, however it comes out.

papers:
  A:
    title: Dimension-free bounds in high-dimensional linear regression via error-in-operator approach
    authors: Fedor Noskov, Nikita Puchkin and Vladimir Spokoiny
    reference: arXiv:2502.15437
    url: https://arxiv.org/abs/2502.15437
    idea: >-
      Least squares solves $S\theta = Z$, where $S = X^\top X/n$ and $Z = X^\top y/n$. But $S$ is only
      an estimate of the covariates' covariance. So the paper fits an operator $A$ near $S$ together
      with the coefficients $\theta$, and bounds the prediction error by quantities that do not grow
      with the number of covariates.
    estimator: >-
      Minimise, over $\theta$, a vector $\eta$ and a matrix $A$, $$\|Z-\eta\|^2 + \|\eta-A\theta\|^2 +
      \mu^2\|S-A\|_F^2 + \lambda\|\theta\|^2.$$ The penalty $\lambda$ shrinks $\theta$, and $\mu$ holds
      $A$ near $S$. With $\mu = \infty$ this is the plug-in estimate, $(S^2 + 2\lambda I)^{-1}SZ$. The
      paper's Algorithm 1 minimises by turns, in $\theta$ and in $A$.
    caveat: >-
      Its figures are redrawn with its own design and grids. Its theorems' hypotheses ask for far more
      rows than that design has, so we test them on Gaussian designs of our own.
    # What each numbered statement says. A list adds the flaw that we found in it or in its proof.
    statements:
      Assumption 2.1: The covariates' quadratic forms have light tails. It is assumed and not claimed.
      Assumption 2.2: The products of the noise and the covariates have light tails. It is assumed and not claimed.
      Theorem 2.3: The bias is $b_\lambda$, up to a remainder.
      Theorem 2.4:
        - The fluctuation is $\tilde\zeta$, up to a remainder.
        - The proof needs $r^2$ where the second condition of eq. (9) prints $r$. The first prints $\|\Sigma\|$ for $\|\Sigma\|^{1/2}$.
      Theorem 2.5: The sample moments concentrate in Frobenius norm, seen through any two matrices.
      Theorem 2.6: The noise $U$ concentrates, seen through any matrix.
      Corollary 2.7: The excess risk has a bound that is free of the dimension.
      Remark 2.8: With a small effective rank, ridge's effective penalty is near its nominal one.
      Lemma 3.1: The estimate, its population version and Algorithm 1's start lie in one convex set.
      Remark 3.2: Lemma 3.1 needs less than Assumption 2.1.
      Theorem 3.3: Algorithm 1 converges linearly to the estimate.
      Lemma 5.1: The averaged Hessian's Schur complement is near $\Sigma^2/2+\lambda I$.
      Lemma 6.1: The fluctuation has a linear expansion in the gradient's random part.
      Lemma 6.2: The gradient's random part, weighted by the Hessian, is bounded with high probability.
      Lemma 6.3: So is its part in $\eta$ and $A$.
      Lemma 6.4: The Hessian's Schur complement may be replaced by its leading term in that expansion.
      Lemma 6.5: The expansion's random vector is near a simpler one.
      Lemma 6.6: That simpler vector is near $\zeta$.
      Lemma A.1: The objective's Hessian is positive definite where $\theta$ and $\eta-A\theta$ are small.
      Proposition A.2: The averaged Hessian's block in $\eta$ and $A$ has an explicit inverse.
      Lemma A.3: The Hessian changes slowly near the population's minimiser.
      Lemma A.4: The Hessian's blocks off the diagonal are small.
      Lemma B.1: The population's minimiser lies in a convex set near the truth.
      Lemma B.2: The population's $\theta$, $\eta$ and $A$ are near their true values.
      Lemma B.3: A finer bound on the population's $A-\Sigma$.
      Lemma B.4: The population's $A\theta-\eta$ is near $\Sigma b_\lambda/2$.
      Proposition C.1: Between the truth and the population's minimiser, $A$ stays near $\Sigma$.
      Proposition C.2: On the same path, $A\theta-\eta$ stays small.
      Lemma D.1: The estimate's distance to the population's minimiser is bounded by the gradient's random part.
      Lemma D.2: The Hessian's Schur complement is near $A^\top A/2+\lambda I$.
      Lemma D.3: An explicit form of what the noise in $\eta$ and $A$ adds to $\theta$.
      Lemma D.4: $A^\top A$ is near $\Sigma^2$, relative to the penalty, when $A$ is near $\Sigma$.
      Lemma D.5: A finer bound on the bias's remainder.
      Lemma E.1: The PAC-Bayes variational inequality.
      Lemma E.2: A bound on the divergence of a truncated Gaussian law from its prior.
      Lemma F.1: Two effective ranks are bounded through $k^*$, $r_2$ and $r_4$.
      Lemma G.1: The leading bias is bounded through the parts of $\theta^\circ$ before and after $k^*$.
      Lemma G.2: The squared leading bias is at most twice ridge's.
      Lemma H.1: Lemma 3.1, for a sample whose moments are near enough.
      Proposition H.2: They are near enough with high probability.
      Lemma H.3: The fluctuation is bounded through $S-\Sigma$ and $U$.
      Proposition H.4: Lemma 3.1's set lies where the Hessian is positive definite.
      Lemma H.5: Assumption 2.1 makes the covariates sub-Gaussian. It is quoted from Puchkin and Rakhuba (2024).
      Lemma H.6: A sample covariance concentrates in operator norm. It is quoted from Zhivotovskiy (2024).
  B:
    title: Low-rank matrix estimation via nonconvex optimization methods in multi-response errors-in-variables regression
    authors: Xin Li and Dongya Wu
    reference: arXiv:2012.05432
    url: https://arxiv.org/abs/2012.05432
    idea: >-
      Many responses depend on the covariates through a matrix $\Theta$ of low rank, but the covariates
      are seen with noise or with missing values, which biases ordinary fits. The paper replaces
      $X^\top X/n$ and $X^\top Y/n$ by unbiased estimates $\Gamma$ and $\Upsilon$. The problem may then
      not be convex; the paper bounds the error of its global minimisers, and the speed at which
      proximal gradient nears them.
    estimator: >-
      Minimise, over the $\Theta$ with $\|\Theta\|_* \le \omega$, $$\frac{1}{2}\langle\Gamma\Theta,\Theta\rangle
      - \langle\Upsilon,\Theta\rangle + \lambda\|\Theta\|_*.$$ The nuclear norm $\|\Theta\|_*$, the sum of
      the singular values, favours a low rank. The radius $\omega$ is the largest that it may be, which
      keeps a nonconvex problem bounded. Proximal gradient takes a gradient step, then shrinks the
      singular values.
    caveat: >-
      We had its abstract and proofs, but not its main text or its data. So its statements are
      reconstructed from the proofs, we know only those that the proofs name, and every experiment is
      ours. We added a hypothesis to its Theorem 2.
    statements:
      Lemma 1: The error splits into a part of low rank and the rest. The proofs cite it, and we could not see it.
      Theorem 1:
        - Every global minimiser is near the truth, in Frobenius and in nuclear norm.
        - >-
          The usual cone inequality (A.4) needs $\mathrm{dev}+\tau\omega\le\lambda/2$, and the proof has only
          $\mathrm{dev}+\tau\omega\le\lambda$. The Frobenius bound follows without the cone. For $\tau>0$ we
          could not confirm the nuclear bound's proof.
      Theorem 2:
        - Proximal gradient nears a global minimiser at a linear rate.
        - >-
          Its step (B.20) needs $\lambda\ge32\xi\omega/(1-\kappa)$, which the proofs do not state. We add that
          as a hypothesis. It also rests on Lemma B.2.
      Proposition 1:
        - With additive noise, $\Gamma$ meets the curvature conditions.
        - It rests on Lemma C.5.
      Proposition 2:
        - With additive noise, the deviation falls as $1/\sqrt{n}$.
        - >-
          The proof's triangle inequality leaves a term that does not shrink with $n$, which it then drops.
          It also writes the noise's standard deviation for its variance. So the printed argument does
          not give the rate.
      Proposition 3:
        - With missing values, $\Gamma$ meets the curvature conditions.
        - >-
          The proof bounds the quadratic form of a matrix, divided entry by entry by the chances of being
          seen, by a multiple of the undivided form. That fails for the matrix with rows $(1,-1)$ and
          $(-1,1)$ at the vector $(1,1)$. Only constants change, as the two operator norms are comparable.
      Proposition 4:
        - With missing values, the deviation falls as $1/\sqrt{n}$.
        - (C.11) and (C.12) keep terms that do not shrink with $n$, so the printed argument does not give the rate.
      Lemma B.1: The iterates' errors lie in a cone of nearly low rank.
      Lemma B.2:
        - On that cone, a step shrinks the objective's gap.
        - >-
          Its condition $\lambda\ge(128\tau R_q/\alpha_1)^{1/q}$ has no meaning at $q=0$. We read it as
          $128\tau R_q\lambda^{-q}\le\alpha_1$, which $\kappa<1$ implies.
      Lemma C.1: Matrices of small nuclear norm lie in twice the convex hull of those of low rank.
      Lemma C.2: A quadratic form that is small on matrices of low rank is bounded on all.
      Lemma C.3: If $\Gamma-\Sigma_x$ is small in that sense, the curvature conditions hold.
      Lemma C.4: A sub-Gaussian design's quadratic form concentrates at one matrix.
      Lemma C.5:
        - It does so at all matrices of low rank at once.
        - >-
          The proof gives the difference of two matrices no more rank than either has, and drops the factor
          $\log 27$ of a covering number. Only constants change. The supremum is an operator norm at every
          rank, so the factor $d_2^2$ in Propositions 1 and 3 is needless.

notation:
  Everywhere:
    $n$, $X$, $Y$, $y$: The number of rows (people); the covariates; the responses, or the only one.
    $d_1$, $d_2$: The numbers of covariates and of responses.
    $\|\cdot\|$, $\|\cdot\|_F$, $\|\cdot\|_*$: >-
      The Euclidean norm of a vector or the largest singular value of a matrix; the Frobenius norm,
      which is the root of the sum of squared entries; the nuclear norm, which sums the singular values.
    $\lambda$: The penalty on the coefficients. Settings and CSV files call it alpha.
    $R^2$: The share of the responses' variance that is predicted.
    looseness: A bound divided by what it bounds. A squared quantity is first replaced by its root, so that all bounds are on one scale.
    term: A named part of the sum that makes a bound. Each verdict's notebook says what its terms are.
    oracle: Tuned with knowledge of the true coefficients, which no user has.
    reliability: The share of a measurement's variance that is not measurement error.
    HC2: A robust standard error, which allows the residuals' variance to differ between rows.
  Paper A:
    $d$: The number of covariates.
    $\theta$, $\theta^\circ$, $\hat\theta$, $\theta^*$: Any coefficients; the true ones; the estimate; the estimate that infinitely many rows would give.
    $\Sigma$, $\sigma_j$: The covariates' second moments, and the eigenvalues of that matrix in falling order.
    $S$, $Z$, $U$: $S = X^\top X/n$ (the paper's $\hat\Sigma$), $Z = X^\top y/n$, and the noise $U = Z - S\theta^\circ$.
    $A$, $\eta$, $\mu$: The fitted operator; the fitted vector between $Z$ and $A\theta$; the weight that holds $A$ near $S$.
    $A$, $B$: In Theorems 2.5 and 2.6, any matrices.
    $\lambda_{\mathrm{opt}}$: The penalty at which the plug-in estimate has the least risk.
    excess risk: $\|\Sigma^{1/2}(\hat\theta-\theta^\circ)\|^2$, the mean squared error of prediction beyond the noise.
    $b_\lambda$: The leading term of the bias $\theta^*-\theta^\circ$, which is $-2\lambda(\Sigma^2+2\lambda I)^{-1}\theta^\circ$.
    $\tilde\zeta$, $\zeta$: >-
      The leading term of the fluctuation $\hat\theta-\theta^*$, which is $(\Sigma^2+2\lambda I)^{-1}\zeta$
      for $\zeta = \Sigma U - \Sigma(S-\Sigma)b_\lambda - (S-\Sigma)\Sigma b_\lambda$.
    $r$: The effective rank, $r(\Sigma) = \sum_j\sigma_j/\sigma_1$.
    $k^*$, $r_2$, $r_4$: >-
      The number of eigenvalues with $\sigma_j^2 \ge 2\lambda$, and two effective ranks of the rest,
      $r_q = \sum_{j>k^*}(\sigma_j/\sigma_{k^*+1})^q$.
    $C$, $\sigma$: The constants of Assumptions 2.1 and 2.2, which limit the tails of the covariates and of the noise.
    $\delta$, $\varepsilon$, $\varepsilon'$: >-
      A bound may fail with a small multiple of the probability $\delta$. We write $\varepsilon^2$ for
      $(r+\log(4/\delta))/n$, and $\varepsilon'$ for the root of $(4r+\log(2/\delta))/n$.
    $\rho_0$: Sets the size of the region where the objective is convex, and the rate of Algorithm 1. We take its largest value, 1/8.
    $\tau$: The penalty of ridge regression, $(S+\tau I)^{-1}Z$.
    $\kappa$: Our symbol, for twice the penalty at which the plug-in estimate equals $\hat\theta$.
  Paper B:
    $d$: The number of covariates, where the responses are as many.
    $\Theta^*$, $\hat\Theta$, $\Theta^t$: The true coefficients; a global minimiser; proximal gradient's iterate after $t$ steps.
    $\Sigma_x$: The covariance of the error-free covariates.
    $\lambda_{\min}$, $\lambda_{\max}$: The least and the greatest eigenvalue of a matrix. They are not penalties.
    $\Gamma$, $\Upsilon$: >-
      Unbiased estimates of $X^\top X/n$ and $X^\top Y/n$ from the corrupted covariates. If $\Gamma$ is
      indefinite (has a negative eigenvalue), the problem is not convex.
    $\omega$: The radius, which is the largest nuclear norm allowed.
    $\mathrm{dev}$: The deviation $\|\Upsilon-\Gamma\Theta^*\|$, which measures the sampling noise.
    $q$, $R_q$: $R_q$ sums the $q$th powers of the singular values of $\Theta^*$. For $q = 0$ it is the rank.
    $\alpha_1$, $\alpha_2$, $\tau$: >-
      The least and greatest curvature that is assumed of $\Gamma$, and the tolerance by which its
      eigenvalues may fall outside them.
    $\delta_0$, $\delta$, $v$: In Theorem 2, the objective's gap to its minimum at the start; the gap to be reached; the inverse of the step size.
    $\kappa$, $b$: >-
      The factor by which Theorem 2 says that a step shrinks the gap, $\kappa = (1-\alpha_1/(8v)+b)/(1-b)$,
      where $b = 256\tau R_q\lambda^{-q}/\alpha_1$.
    $\xi$: How much the tolerance can add to the gap in a step, $\xi = \tau(\alpha_1/(8v)+2b+5)/(1-b)$.
    $\bar\varepsilon$: >-
      The statistical precision, $8\sqrt{2R_q\lambda^{-q}}\|\hat\Theta-\Theta^*\|_F + 8R_q\lambda^{1-q}$.
    $T$: >-
      Theorem 2's number of steps. It has a descent term, $\log(\delta_0/\delta)/\log(1/\kappa)$, and if
      $\tau>0$ an epochs term, $\log_2\log_2(\omega\lambda/\delta)$ times $1+\log 2/\log(1/\kappa)$.
    gap, cone, statistical: >-
      The three terms of Theorem 2's bound on the squared distance to the minimiser: $4/\alpha_1$ times
      $\delta$, $\delta^2/(2\tau\omega^2)$ and $2\tau\bar\varepsilon^2$. The last two are 0 if $\tau=0$.
    $\phi$: The scale of the deviation. It has a response term, from the noise in $Y$, and a corruption term.

# The keys to claims.csv, and to the CSV file of a study's figure.
claims_columns:
  claim: The statement that is judged. Mathematics is in TeX.
  kind: Whose statement it is.
  source: Its place in the paper.
  verdict: One of the five verdicts. Over several seeds it is the commonest, and of equally common ones the least favourable.
  condition: The main condition under which the verdict was reached.
  measured: What was measured. A range covers all settings and all seeds.
  rule: How the measurements give the verdict.
  panel: The panels of the figure that show it.
  headline: For a main finding, the result in a sentence.
  figure: The figure whose numbers are the evidence.
  name: The claim's name among that figure's.
  seeds: With several seeds, how many gave each verdict.
  plainer: What a plainer rule gives, if that differs.
  statements: The numbered statements of papers A and B that it is about.
study_columns:
  covariate, response: The two variables.
  kind: "marginal: the covariate alone, beside the confounds; joint: with the other covariates held fixed."
  estimate: The corrected slope.
  lower, upper: Its 95% interval.
  uncorrected: The slope of least squares.
  q: The false discovery rate at which the effect is found.
