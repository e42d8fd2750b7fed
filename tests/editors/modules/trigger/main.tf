resource "terraform_data" "server" {
  lifecycle {
    replace_triggered_by = [terraform_data.release]
  }
}
