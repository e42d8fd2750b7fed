resource "terraform_data" "database" {
  lifecycle {
    prevent_destory = true
  }
}
