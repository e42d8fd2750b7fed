resource "terraform_data" "fleet" {
  input = terraform_data.template.id

  lifecycle {
    create_before_destroy = true
  }
}
