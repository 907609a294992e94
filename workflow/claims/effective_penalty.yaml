caveats:
  - The effective penalty depends on the data, so over repeated samples a fixed $(\lambda, \mu)$ is not a plug-in estimate at any fixed penalty.
claims:
  one_penalty:
    claim: The error-in-operator estimate is the plug-in estimate at a penalty that depends on the data
    kind: our observation
    condition: Derived for any data; checked on one sample a seed, at <pairs> pairs $(\lambda, \mu)$
    measured: >-
      Algorithm 1's limit is within <max gap:.0e> of the plug-in estimate at $\kappa/2$, relatively, and
      up to <max nominal:.2g> from the one at $\lambda$.
    rule: Holds if every limit of Algorithm 1 is within $10^{-8}$ of the plug-in estimate at $\kappa/2$, relatively.
    panel: b, c
    headline: >-
      On any one sample, paper A's two parameters act as one: every fit is the plug-in estimate at
      some penalty, which one scalar equation gives. Its own algorithm agrees to <max gap:.0e>.
    headline_needs: holds
