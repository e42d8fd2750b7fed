terraform {
  source = "../../queue"
}

inputs = {
  name = "jobs"
}
