# This passes validate, and then every plan fails with "no change found".

variable "size" {
  type = string
}

resource "aws_instance" "build" {
  ami           = "ami-0abc1234"
  instance_type = var.size

  lifecycle {
    replace_triggered_by = [aws_instance.build.instance_type]
  }
}
