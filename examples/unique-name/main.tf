# A new port creates the second group while the first still has the name.

variable "port" {
  type = number
}

resource "aws_lb_target_group" "api" {
  name     = "api"
  port     = var.port
  protocol = "HTTP"
  vpc_id   = "vpc-0abc1234"

  lifecycle {
    create_before_destroy = true
  }
}
