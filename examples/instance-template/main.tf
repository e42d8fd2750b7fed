# The switch belongs to instances. A template is never updated, only replaced.

resource "google_compute_instance_template" "runner" {
  name_prefix               = "runner-"
  machine_type              = "n2-standard-2"
  allow_stopping_for_update = true

  disk {
    source_image = "debian-cloud/debian-12"
  }

  lifecycle {
    create_before_destroy = true
  }
}
