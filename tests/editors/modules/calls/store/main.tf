resource "terraform_data" "key" {}

resource "terraform_data" "disk" {
  input = terraform_data.key.id

  lifecycle {
    create_before_destroy = false
  }
}

output "id" {
  value = terraform_data.disk.id
}
