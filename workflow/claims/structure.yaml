caveats:
  - The errors' variance is known exactly, and there is one size of problem.
  - Each truth has a structure that some member of the ensemble assumes.
claims:
  specialists:
    claim: CorrectedEnsembleCV does about as well as the corrected fit that suits the truth
    kind: about our estimators
    condition: &kinds Six kinds of simulated truth; the errors' variance is known
    measured: The ensemble's error is <ratio:.2f> times that of the better of CorrectedLowRankCV and CorrectedLassoCV.
    rule: Holds if the ratio is at most 1.1 for every kind of truth; with a qualification if at most 1.25.
    panel: a to f
  peers:
    claim: CorrectedEnsembleCV beats the best standard fit, calibrated or not
    kind: about our estimators
    condition: *kinds
    measured: Clearly better for <better> and clearly worse for <worse> of <settings> kinds. The ensemble's error is <ratio:.2f> times that fit's.
    rule: The standard fit is picked with hindsight for each kind of truth. The gain is the log ratio of errors on the same draw. <rule>
    plainer: allowing no clear loss
    panel: a to f
  weights:
    claim: The weights of CorrectedEnsembleCV name the true structure
    kind: about our estimators
    condition: *kinds
    measured: The true structure's mean weight is <weight:.2f>.
    rule: Holds if it is over a half for every kind of truth; qualified if for most.
    panel: g
