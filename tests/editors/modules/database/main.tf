locals {
  region = "eu"
}

resource "random_id" "name" {
  byte_length = 4
  prefix      = local.region
}

resource "terraform_data" "database" {
  triggers_replace = random_id.name.hex

  lifecycle {
    prevent_destroy = true
  }
}
