caveats:
  - The data are simulated. The errors' covariance is known exactly, regions go missing at random, and the truth is of low rank.
  - The error is that of the coefficients. For predicting from new noisy rows, an uncorrected fit is the right one.
claims:
  paper_additive: &gain
    claim: With noisy covariates, paper B's estimator beats an uncorrected fit, when both are tuned on the truth
    kind: our observation
    condition: A simulated truth of low rank, a known corruption, $n$ = <n>
    measured: Clearly better at <better> and clearly worse at <worse> of <settings> settings. The error is <ratio:.2f> times the other fit's.
    rule: The gain is the log ratio of errors on the same draw. <rule>
    plainer: allowing no clear loss
    panel: a, b
  paper_missing:
    <<: *gain
    claim: With missing regions, paper B's estimator beats an uncorrected fit, when both are tuned on the truth
    panel: c, d
  corrected_additive: &ours
    <<: *gain
    claim: With noisy covariates, CorrectedLowRankCV at its defaults beats an uncorrected fit that is tuned on the truth
    kind: about our estimators
  corrected_missing:
    <<: *ours
    claim: With missing regions, CorrectedLowRankCV at its defaults beats an uncorrected fit that is tuned on the truth
    panel: c, d
  ensemble_additive:
    <<: *ours
    claim: With noisy covariates, CorrectedEnsembleCV at its defaults beats an uncorrected fit that is tuned on the truth
    panel: a, b
    headline: >-
      On simulated brain data with a truth of low rank and a known reliability of <level:g>,
      CorrectedEnsembleCV has <many:.2f> times the coefficient error of an uncorrected fit that is
      tuned on the truth with <max n> people, and <few:.2f> times with <min n>.
  ensemble_missing:
    <<: *ours
    claim: With missing regions, CorrectedEnsembleCV at its defaults beats an uncorrected fit that is tuned on the truth
    panel: c, d
  imputer:
    <<: *ours
    claim: With missing regions, CorrectedLowRankCV beats scikit-learn's IterativeImputer followed by ridge
    panel: c, d
  low_rank:
    <<: *ours
    claim: CorrectedEnsembleCV beats CorrectedLowRankCV, even on a truth of low rank
    panel: a, b, c, d
