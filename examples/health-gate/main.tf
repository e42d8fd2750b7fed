# A new image starts three new brokers and destroys the old three, whether or not the new ones work.

variable "image" {
  type = string
}

resource "aws_instance" "broker" {
  count = 3

  ami           = var.image
  instance_type = "m6i.large"

  lifecycle {
    create_before_destroy = true
  }
}
