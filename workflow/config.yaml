# The defaults. Override them with --configfile FILE or --config KEY=VALUE, written after any target.

seed: 0 # every random stream derives from this one
seeds: 5 # how many seeds the targets `seeds` and `gallery` take, counting up from `seed`
size: default # quick or large: also applies quick.yaml or large.yaml, from this folder
folder: . # where data/generated/, figures/, notebooks/executed/, studies/ and logs/ go
batches: null # jobs that each experiment's cases are split into; null takes the experiment's own

# Overrides of the settings in experiments/NAME.yaml, such as {double_descent: {replicates: 100}}.
experiments: {}

# Your own analyses, by name. Each takes the options of `eivfit fit`.
studies: {}

# Your own scikit-learn regressors, for the figures that compare methods: NAME: "module:Class", or
# NAME: {class: "module:Class", parameters: {...}}.
estimators: {}

# Tables that are not ours to commit. A `source` is a URL, or the path of your own copy.
downloads:
  youth_rescans:
    source: https://raw.githubusercontent.com/GitDro/YouthReliability/2dd43eb55178c93260a85ae4871f0e968fde110f/data/youth_scan_rescan.csv
    sha256: 9e02047d037af2cfa23c3b70f26f51b35d27ccc0838741f40f832a36a47d11cb

# What a job asks of a cluster (runtime in minutes). A stage's name overrides `default`.
resources:
  default: { mem_mb: 2000, runtime: 15 }
  estimate: { runtime: 60 }
  fit: { mem_mb: 4000, runtime: 240 }

# `verify` accepts a number within absolute + relative × |reference| of its reference.
tolerance: { relative: 1.0e-4, absolute: 1.0e-9 }
