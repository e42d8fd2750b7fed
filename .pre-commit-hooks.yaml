- id: lifecycle-ls
  name: lifecycle-ls
  description: Check the lifecycle blocks of Terraform and OpenTofu modules
  entry: lifecycle-ls check
  language: rust
  files: \.(tf|tofu)(\.json)?$|(^|/)lifecycle-ls\.(toml|baseline\.json)$
  # A change in one file can cause a finding in another module, so the whole project is checked.
  pass_filenames: false
  require_serial: true
