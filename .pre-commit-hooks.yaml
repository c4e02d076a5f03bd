- id: agent-mixer
  name: agent-mixer verify
  description: Judge the staged change by the project's .agent-mixer.toml. Needs agent-mixer on the PATH.
  entry: agent-mixer verify --staged
  language: system
  pass_filenames: false
  always_run: true
