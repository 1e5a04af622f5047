# The framework passes no deleted paths, so each hook always runs, and asks git for itself.
- id: me-own-files
  name: Sector ownership
  description: Refuses a change to another sector's paths.
  entry: me own files --staged
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"

- id: me-own-contracts
  name: Frozen interfaces
  description: Refuses a change to a frozen file that has no new version.
  entry: me own contracts --staged
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"

- id: me-check
  name: Content limits
  description: Checks the project's content against its specs.
  entry: me check
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
