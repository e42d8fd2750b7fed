# Only OpenTofu has this key, and nothing here says which tool is in use.
resource "terraform_data" "optional" {
  lifecycle {
    enabled = true
  }
}
