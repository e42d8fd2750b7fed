module "hot" {
  source = "./store"
}

module "cold" {
  source = "./store"
}

resource "terraform_data" "web" {
  input = module.hot.id

  lifecycle {
    create_before_destroy = true
  }
}
