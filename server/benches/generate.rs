//! Writes Terraform of any size. Each function returns the folder that it was given.

use std::fs;
use std::path::{Path, PathBuf};

/// Six blocks that give the rules work: a flag, its heirs, a trigger, a holder and a name that collides.
fn service(name: &str) -> String {
    format!(
        r#"variable "{name}_port" {{
  type    = number
  default = 8080
}}

locals {{
  {name} = {{ label = "{name}", tags = merge({{ Team = "platform" }}, {{ Service = "{name}" }}) }}
}}

resource "aws_lb_target_group" "{name}" {{
  name     = local.{name}.label
  port     = var.{name}_port
  protocol = "HTTP"
  tags     = local.{name}.tags
}}

resource "aws_lb_listener_rule" "{name}" {{
  action {{
    type             = "forward"
    target_group_arn = aws_lb_target_group.{name}.arn
  }}
}}

resource "aws_iam_role" "{name}" {{
  name_prefix        = "${{local.{name}.label}}-"
  assume_role_policy = jsonencode({{ Statement = [{{ Action = "sts:AssumeRole", Effect = "Allow" }}] }})
}}

resource "aws_ecs_task_definition" "{name}" {{
  family        = local.{name}.label
  task_role_arn = aws_iam_role.{name}.arn

  lifecycle {{
    create_before_destroy = true
    ignore_changes        = [tags["Deployed"]]
    replace_triggered_by  = [aws_iam_role.{name}.id]
  }}
}}

"#
    )
}

pub fn write(dir: &Path, name: &str, text: &str) {
    fs::create_dir_all(dir).unwrap();
    fs::write(dir.join(name), text).unwrap();
}

/// Root modules of 20 files each, which all call one shared module.
pub fn workspace(dir: &Path, roots: usize) -> PathBuf {
    // The shortest name keeps this from being the largest file, which is the one typed in.
    write(&dir.join("shared"), "main.tf", &service("s"));
    for root in (0..roots).map(|number| dir.join(format!("root{number}"))) {
        write(&root, "main.tf", "module \"shared\" {\n  source = \"../shared\"\n}\n");
        (1..20)
            .map(|number| format!("s{number}"))
            .for_each(|name| write(&root, &format!("{name}.tf"), &service(&name)));
    }
    dir.to_owned()
}

pub fn wide_module(dir: &Path, blocks: usize) -> PathBuf {
    write(dir, "main.tf", &(0..blocks / 6).map(|number| service(&format!("s{number}"))).collect::<String>());
    dir.to_owned()
}

/// Each resource is replaced with the one before it, and the last hands its flag down to all.
pub fn chain(dir: &Path, length: usize) -> PathBuf {
    let link = |number: usize| {
        let flag = if number == length { "  lifecycle {\n    create_before_destroy = true\n  }\n" } else { "" };
        format!(
            "resource \"local_file\" \"r{number}\" {{\n  filename = \"f{number}\"\n  content  = local_file.r{}.id\n{flag}}}\n",
            number - 1
        )
    };
    let first = "variable \"v\" {}\nresource \"local_file\" \"r0\" {\n  content = var.v\n}\n".to_owned();
    write(dir, "main.tf", &(first + &(1..=length).map(link).collect::<String>()));
    dir.to_owned()
}
