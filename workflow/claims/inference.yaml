caveats:
  - In panels a to f the data are Gaussian, and the errors' covariance is known exactly.
  - An infinite interval always covers, and never declares an effect. Each verdict says how many there are.
  - In panels g and h the covariates have no error, and the responses are independent of each other.
claims:
  least_squares:
    claim: Beside a real effect, least squares finds false ones, and more with more data
    kind: our observation
    condition: Correlated Gaussian covariates with independent errors
    measured: It declares <first:.0%> of the zero effects with <min n> rows, and <last:.0%> with <max n>.
    rule: Holds if the rise exceeds three Monte Carlo standard errors.
    panel: a
    headline: >-
      In a simulation of <max n> people, where each covariate without an effect correlates with a
      noisy one that has one, least squares declares <last:.0%> of the effects that are not there.
      CorrectedLinearRegression, told the size of the noise, declares <ours:.0%>.
  false_positives:
    claim: CorrectedLinearRegression seldom declares an effect that is not there
    kind: about our estimators
    condition: &known Gaussian data; the errors' covariance is known
    measured:
      - By setting, it declares <ours:.1%> of the zero effects.
      - Up to <max unbounded:.0%> of its intervals are infinite.
    rule: Holds if at most 6% are declared at every setting, plus three Monte Carlo standard errors.
    plainer: &nominal asking for at most 5% with no allowance
    panel: a, d
  coverage:
    claim: The 95% intervals of CorrectedLinearRegression cover the real effects
    kind: about our estimators
    condition: *known
    measured:
      - By setting, they cover <ours:.1%>, and those of least squares <plain:.1%>.
      - Up to <max unbounded:.0%> of them are infinite, and those count as covering.
      - The median slope is <slope:.2f> times the truth, against <plain_slope:.2f> for least squares.
    rule: >-
      Holds if coverage is 93 to 97.5% at every setting, give or take three Monte Carlo standard
      errors; with a qualification if it is only ever too high.
    plainer: with no allowance for Monte Carlo error
    panel: b, e
  width:
    claim: The median interval of CorrectedLinearRegression is about as short as the textbook correction's, and far shorter with many covariates
    kind: about our estimators
    condition: *known
    measured:
      - By setting, the median width is <ratio:.2f> times the textbook's.
      - Up to <max unbounded:.0%> of its intervals are infinite, where none of the textbook's is.
    rule: Holds if that ratio is never over 1.05, and somewhere at most 0.5; with a qualification if only the first is true.
    panel: c, f
  false_findings:
    claim: With rare, skewed or uneven responses, CorrectedLinearRegression seldom has a finding in a study of pure noise
    kind: about our estimators
    condition: One group against the rest, 100 responses, and a false discovery rate of 5%; <draws> studies of each of <designs> designs
    measured:
      - By design, <corrected:.0%> of the studies have a finding, against <classical:.0%> by the classical t test and <HC2:.0%> by HC2.
      - Its worst design is “<worst:” or “>”.
      - With real effects added it finds <corrected_power:.0%> of them, against <classical_power:.0%> and <HC2_power:.0%>.
    rule: Holds if at most 5% have one on every design, plus three standard errors of a share of 5%.
    plainer: *nominal
    panel: g, h
    headline: >-
      In simulated studies of pure noise with 100 normal, uneven, rare or skewed responses, up to
      <max classical:.0%> have a finding by the classical t test, <max HC2:.0%> by HC2 standard
      errors, and <max corrected:.0%> by CorrectedLinearRegression.
