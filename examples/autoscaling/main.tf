# The group sets create_before_destroy, so the two resources in launch.tf have it too without saying so.

resource "aws_autoscaling_group" "web" {
  name_prefix          = "web-"
  min_size             = 2
  max_size             = 4
  availability_zones   = ["eu-west-1a"]
  launch_configuration = aws_launch_configuration.web.name

  lifecycle {
    create_before_destroy = true
  }
}
