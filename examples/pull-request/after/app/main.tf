variable "encrypted" {
  type = bool
}

resource "aws_db_instance" "orders" {
  identifier                  = "orders"
  engine                      = "postgres"
  instance_class              = "db.t4g.small"
  allocated_storage           = 20
  storage_encrypted           = var.encrypted
  username                    = "orders"
  manage_master_user_password = true
  skip_final_snapshot         = true
}

resource "aws_db_proxy_target" "orders" {
  db_proxy_name          = "orders"
  target_group_name      = "default"
  db_instance_identifier = aws_db_instance.orders.identifier

  lifecycle {
    replace_triggered_by = [aws_db_instance.orders.id]
  }
}

resource "aws_cloudwatch_log_group" "api" {
  name              = "api"
  retention_in_days = 30
}
