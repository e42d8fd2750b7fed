variable "image" {
  type = string
}

resource "aws_security_group" "web" {
  name_prefix = "web-"
}

resource "aws_launch_configuration" "web" {
  name_prefix     = "web-"
  image_id        = var.image
  instance_type   = "t3.small"
  security_groups = [aws_security_group.web.id]
}
