# Only what pip cannot install everywhere. The rest comes from pyproject.toml.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - scikit-sparse>=0.5
