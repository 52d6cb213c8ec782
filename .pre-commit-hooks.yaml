- id: stilltrue
  name: stilltrue
  description: Stop a commit that makes an agent's memory stale.
  entry: stilltrue verify --base HEAD
  language: python
  pass_filenames: false
  always_run: true # a deleted file is what most often does it, and pre-commit lists none
