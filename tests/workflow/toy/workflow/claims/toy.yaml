caveats:
  - The draws are Gaussian.
claims:
  falls:
    claim: The error falls for n < ∞
    kind: our observation
    measured: It is <first:.2g> at first, and <last:.2g> at last.
    rule: Holds if the last error is below the first.
    headline: A mean's error falls to <last:.2g>.
