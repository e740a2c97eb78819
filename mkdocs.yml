# `make docs` builds the manual into build/site. A broken link, anchor or reference fails it.
site_name: robotic_arm_ik
site_dir: build/site
use_directory_urls: false # so that the pages can be opened as files
strict: true
validation: {omitted_files: warn, absolute_links: warn, unrecognized_links: warn, anchors: warn}
hooks: [docs/site_hooks.py]
extra_css: [docs/site.css]

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections, navigation.footer]

markdown_extensions:
  - toc: {permalink: true}
  - pymdownx.highlight
  - pymdownx.superfences:
      custom_fences: [{name: mermaid, class: mermaid}]

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            allow_inspection: false # the source is read, and nothing is imported or compiled
            docstring_options: {warn_missing_types: false}
            filters: ["!^_", "^__call__$"]
            heading_level: 3
            inherited_members: true
            members_order: source
            merge_init_into_class: true
            show_bases: false
            show_root_heading: true
            show_root_full_path: false
            show_source: false

not_in_nav: /examples/
nav:
  - Home: README.md
  - Getting started:
      - docs/tutorial.md
      - docs/install.md
      - docs/examples.md
      - docs/your-arm.md
      - docs/real-arm.md
      - docs/viewing.md
  - Moving an arm:
      - docs/client.md
      - docs/programs.md
      - docs/nodes.md
      - docs/servo.md
      - docs/depth-camera.md
  - The library:
      - docs/frames.md
      - docs/ik.md
      - docs/trajectories.md
      - docs/sequences.md
      - docs/torque.md
      - docs/collisions.md
      - docs/planning.md
  - MoveIt:
      - docs/moveit.md
      - docs/moveit-requests.md
      - docs/pilz.md
      - docs/beside-move-group.md
  - Reference:
      - docs/api.md
      - docs/command-line.md
      - docs/parameters.md
      - docs/status-codes.md
      - docs/limits.md
      - docs/performance.md
      - docs/tested.md
  - Development:
      - CONTRIBUTING.md
      - docs/architecture.md
