resource "random_id" "suffix" {
  byte_length = 4
}

# Stands for a launch template.
resource "terraform_data" "template" {
  triggers_replace = random_id.suffix.hex

  lifecycle {
    ignore_changes = [input]
  }
}
