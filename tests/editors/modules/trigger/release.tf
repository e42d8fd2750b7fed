resource "terraform_data" "release" {
  triggers_replace = "1.0"
}
