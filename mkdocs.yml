site_name: cuewise
theme:
  name: readthedocs
  highlightjs: false
markdown_extensions:
  - pymdownx.superfences
  - toc: {permalink: true}
validation: {anchors: warn, omitted_files: warn}
nav:
  - index.md
  - tutorial.md
  - Analysis: [reading.md, learning.md, strategies.md, aid.md, scores.md, compare.md]
  - Tasks and classes:
      [tasks.md, simulation.md, classroom.md, page.md, team.md, deployment.md, stored-data.md]
  - Examples: [examples/class.md, examples/experiment.md, examples/psychopy.md, examples/diagnoses.md]
  - The papers: [papers/nesbitt-kennedy.md, papers/bryant.md, papers/schum.md]
  - Reference:
      - reference/commands.md
      - reference/columns.md
      - reference/python.md
      - http-api.md
      - performance.md
      - architecture.md
