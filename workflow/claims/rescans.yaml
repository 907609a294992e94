caveats:
  - The true slope is 1 only if a person's true value is the same at both scans, and the two errors are independent. An error that both scans share counts as truth.
  - The correction also assumes that the first scan is as noisy as the second. Every scan is kept, however much the person moved.
  - Standard errors and seeds are over splits of the same 50 people, so they speak of this study and not of a new one.
  - The planted map's responses are simulated. Only its covariates and their errors are real.
claims:
  recovery:
    claim: With a scanner's own noise, CorrectedLinearRegression recovers the true slope of 1 for every measure
    kind: about our estimators
    condition: &halves Real rescans; half of the people are fitted, and the error comes from the others
    measured:
      - By measure, the median region's slope is <ours:.2f>, with standard errors up to <max se:.2f>. Least squares gives <plain:.2f>.
      - &worse >-
        The corrected slope is no nearer 1 for <worse: or >, whose second scans have
        <variance_ratio:.2f> times the variance of the first. The correction assumes that they are equal.
    rule: <rule>
    plainer: &exactly with no allowance for Monte Carlo error
    panel: a
    headline:
      - On real rescans of 50 people, where the true slope is 1, least squares gives <plain:.2f> and CorrectedLinearRegression <ours:.2f>, by measure.
      - *worse
  coverage:
    claim: With a scanner's own noise, the 95% intervals of CorrectedLinearRegression cover the true slope
    kind: about our estimators
    condition: *halves
    measured:
      - By measure, they cover <ours:.0%> of the time, and those of least squares <plain:.0%>.
      - &infinite Of the corrected intervals, <unbounded:.0%> are infinite, and those count as right.
    rule: Holds if coverage is at least 95%, less three standard errors, for every measure.
    plainer: *exactly
    panel: b
    headline: >-
      On real rescans, with 25 people to fit and 25 to measure the error, the 95% intervals of
      CorrectedLinearRegression cover the true slope <ours:.0%> of the time, and those of least squares
      <plain:.0%>. But <unbounded:.0%> of the corrected ones are infinite.
  false_positives:
    claim: With a scanner's own noise, CorrectedLinearRegression seldom finds an effect of a neighbouring region, which has none
    kind: about our estimators
    condition: *halves
    measured:
      - By measure, it finds one for <ours:.1%> of the neighbours, and least squares for <plain:.1%>.
      - *infinite
    rule: Holds if it does so for at most 5%, plus three standard errors, for every measure.
    plainer: *exactly
    panel: c
  planted_map:
    claim: With a scanner's own noise, paper B's estimator recovers a planted map of low rank better than an uncorrected fit, when both are tuned on the truth
    kind: our observation
    condition: *halves
    measured:
      - Clearly better for <better> and clearly worse for <worse> of <settings> measures. The error is <ratio:.2f> times the uncorrected fit's.
      - Tuned by cross-validation, CorrectedLowRankCV has <untuned:.2f> times its own error without the correction.
    rule: The gain is the log ratio of errors on the same split. <rule>
    plainer: allowing no clear loss
    panel: d
    headline: >-
      For a map of low rank planted on real rescans, with 25 people to fit, paper B's estimator has
      <ratio:.2f> times the error of an uncorrected fit, when both are tuned on the truth. It is clearly
      better for <better> and clearly worse for <worse> of <settings> measures.
