# scripts/manual.py builds the site from a copy of the pages, in which links lead where they do in the repository.
site_name: lcs_fast
site_description: Fast learning classifier systems for Python
docs_dir: build/pages
site_dir: build/site
use_directory_urls: false  # so that the site can be opened from the disk

theme:
  name: material
  font: false  # nothing is loaded from other hosts
  features: [content.code.copy, navigation.sections]

validation:
  absolute_links: warn
  anchors: warn
  omitted_files: warn
  unrecognized_links: warn

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: numpy
            docstring_section_style: list
            docstring_options: {warn_missing_types: false, warn_unknown_params: false}
            extensions: [scripts/reference.py]
            force_inspection: true  # the parameters' classes complete their docstrings when they are imported
            filters: ["!^_", "!^(export_state|import_state|migrations)$"]
            show_if_no_docstring: false
            inherited_members: true
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_labels: false
            show_root_heading: true
            show_root_full_path: false
            show_source: false

nav:
  - README.md
  - docs/ideas.md
  - Tutorials:
      - docs/tutorials/function.md
      - docs/tutorials/agent.md
      - docs/tutorials/rules.md
      - docs/tutorials/interactions.md
      - docs/tutorials/operator.md
      - docs/tutorials/learner.md
  - Guide:
      - docs/guide/tables.md
      - docs/guide/estimators.md
      - docs/guide/screening.md
      - docs/guide/xcsf.md
      - docs/guide/xcs.md
      - docs/guide/ucs.md
      - docs/guide/gassist.md
      - docs/guide/operators.md
      - docs/guide/sweeps.md
      - docs/guide/studies.md
  - Results:
      - docs/results/speed.md
      - docs/results/accuracy.md
      - docs/results/papers.md
      - docs/publications.md
  - Reference:
      - docs/reference/estimators.md
      - docs/reference/engines.md
      - docs/reference/rules.md
      - docs/reference/problems.md
      - docs/reference/screening.md
      - docs/reference/operators.md
      - docs/reference/kernels.md
      - docs/reference/sweeps.md
      - docs/reference/files.md
      - docs/reference/plots.md
      - docs/reference/theory.md
      - docs/reference/commands.md
  - docs/development.md
  - CHANGELOG.md
