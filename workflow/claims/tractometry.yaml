caveats:
  - These are not paper B's data. The measurements are real, but the noise is simulated, and its variance is known.
  - The design was picked from five that were tried, so it may flatter the correction.
  - Standard errors and seeds are over splits of the same 77 people, so they speak of this study and not of a new one.
claims:
  corrected: &prediction
    claim: On real tract profiles that we corrupt, CorrectedLowRankCV predicts untouched rows better than a low-rank fit that ignores the corruption
    kind: about our estimators
    condition: Simulated noise of known variance; a design picked from five tried
    measured:
      - Clearly better at <better> and clearly worse at <worse> of <settings> settings.
      - Held-out $R^2$ changes by <noise:+.3f> over the uncorrected fit with noise added, by <removed:+.3f> over mean imputation with values removed, and by <natural:+.3f> over dropping the people who lack a tract.
    rule: <rule>
    plainer: allowing no clear loss
    panel: a, c, d
  ensemble:
    <<: *prediction
    claim: On real tract profiles that we corrupt, CorrectedEnsembleCV predicts untouched rows better than a low-rank fit that ignores the corruption
  recovery:
    claim: On real tract profiles with noise added, CorrectedLinearRegression recovers the untouched data's slopes
    kind: about our estimators
    condition: Simulated noise of known variance, reliability <level:g>
    measured:
      - The median tract's slope is <ours:.0%> of its value before the noise, with standard errors up to <max se:.0%>. Least squares gives <plain:.0%>.
      - The corrected interval is infinite for <unbounded:.0%> of the slopes, which count in the median too.
    rule: <rule>
    plainer: with no allowance for Monte Carlo error
    panel: h
    headline: >-
      With simulated noise of known size added to real brain measurements, least squares keeps
      <plain:.0%> of a slope, and CorrectedLinearRegression gives <ours:.0%>. Up to
      <max unbounded:.0%> of its intervals are then infinite.
