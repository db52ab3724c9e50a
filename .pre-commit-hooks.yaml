# A file's diagnostics depend on the files around it, so the hooks check a folder, not file names.
- id: cuport
  name: cuport
  description: Finds CUDA that would need a person to become SYCL
  language: rust
  entry: cuport check --format concise
  args: [.]
  pass_filenames: false
  files: &sources (?i)(\.(cuh?|c|cc|[chit]pp|[ch]xx|hh?|inl|inc|mk|cmake|toml)|makefile|cmakelists\.txt)$

- id: cuport-system
  name: cuport
  description: The same, with the cuport that is on PATH
  language: system
  entry: cuport check --format concise
  args: [.]
  pass_filenames: false
  files: *sources
