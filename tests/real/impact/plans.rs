//! `check --plan` on what the real tools write.

use crate::sandbox::Sandbox;
use crate::tools::Tool;

const FILE: &str = r#"variable "text" {
  default   = "first"
  sensitive = true
}

resource "local_file" "motd" {
  filename = "motd.txt"
  content  = var.text

  lifecycle {
    create_before_destroy = true
  }
}
"#;

#[test]
fn a_collision_is_an_error_exactly_when_the_apply_loses_the_file() {
    for tool in Tool::BOTH {
        let sandbox = Sandbox::new(&[("main.tf", FILE)]);
        let (dir, save) =
            (sandbox.root(), |name: &str, args| sandbox.write(name, tool.run(sandbox.root(), args).exits(0).stdout));
        tool.apply(dir);
        for (text, severity) in [("first", "warning"), ("s3cret", "error")] {
            sandbox.write("terraform.tfvars", format!("text = \"{text}\"\n"));
            save("log.json", "plan -json -out=tfplan");
            save("plan.json", "show -json tfplan");
            assert_eq!(sandbox.findings("--plan plan.json"), [format!("main.tf:7 {severity} cbd-name-collision")]);
            assert!(!sandbox.run("check --plan plan.json").stdout.contains("s3cret"));
            tool.run(dir, "apply tfplan").exits(0);
            assert_eq!(sandbox.path("motd.txt").exists(), severity == "warning");
        }
        save("state.json", "show -json");
        for (file, message) in [
            ("tfplan", "is a binary plan"),
            ("terraform.tfstate", "is a state"),
            ("state.json", "is a state"),
            ("log.json", "is the log of `plan -json`"),
        ] {
            sandbox.run(&format!("check --plan {file}")).exits(2).says(message).says("terraform show -json");
        }
    }
}
