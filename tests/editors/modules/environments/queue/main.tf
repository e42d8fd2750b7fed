variable "name" {
  type = string
}

resource "terraform_data" "queue" {
  triggers_replace = var.name
}
