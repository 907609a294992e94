# conda env create -f environment.yml && conda activate eivfit && snakemake --cores all
name: eivfit
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - pip
  # Snakemake is not on conda-forge, and one lock file gives every user the same versions.
  - pip:
      - -r requirements.lock
      - -e .
