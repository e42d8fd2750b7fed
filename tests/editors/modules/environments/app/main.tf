variable "zone" {}
variable "workers" {}

resource "terraform_data" "orders" {
  triggers_replace = var.zone
}

resource "terraform_data" "worker" {
  count = var.workers
}
