use crate::finding::Severity;
use crate::testing::Project;

const FLAG: &str = "\n  lifecycle {\n    create_before_destroy = true\n  }\n";
const INPUTS: &str = "variable \"a\" {}\nvariable \"b\" {}\n";

fn flagged(type_name: &str, body: &str) -> String {
    format!("resource \"{type_name}\" \"x\" {{\n  {}\n{FLAG}}}\n", body.replace("; ", "\n  "))
}

/// `severity rule` for each collision.
fn verdict(text: &str) -> String {
    let mut findings = Project::new(&[INPUTS, text].concat()).findings();
    findings.retain(|finding| finding.rule != "cbd-inherited");
    findings
        .iter()
        .map(|finding| format!("{} {}", finding.severity.name(), finding.rule))
        .collect::<Vec<_>>()
        .join(", ")
}

#[test]
fn a_name_must_cover_what_replaces_the_resource() {
    let (warning, hint) = ("warning cbd-name-collision", "hint cbd-name-collision");
    let locals = "locals {\n  c = { name = var.a, family = var.b, same = upper(var.a) }\n}\n";
    for (body, expected) in [
        ("name = var.a; family = var.b", warning),
        ("name = \"x-${var.b}\"; family = var.b", ""),
        ("name = local.c.name; family = local.c.family", warning),
        ("name = local.c.name; family = lookup(local.c, \"same\", \"\")", ""),
        ("name = var.a.name; family = var.a.family", warning),
        ("name = md5(jsonencode(var.a)); family = var.a.family", ""),
        ("for_each = var.a; name = each.key; family = each.value.family", warning),
        ("for_each = toset(var.a); name = each.key; family = each.value", ""),
        ("for_each = { for g in var.a : g.family => g }; name = each.key; family = each.value.family", ""),
        ("name = \"x\"; family = \"mysql8.0\"", warning),
        ("name = \"x\"; family = var.a ? \"a\" : \"b\"", hint),
        ("name = var.a ? null : \"x\"; family = var.b", hint),
        ("name = var.a ? null : \"x\"; name_prefix = var.a ? \"x\" : null; family = var.b", ""),
        ("name = \"x-${uuid()}\"; family = var.b", "warning perpetual-replacement"),
        ("name = \"x\"; region = var.a", ""),
        ("family = var.b", ""),
    ] {
        assert_eq!(verdict(&[locals, &flagged("aws_db_parameter_group", body)].concat()), expected, "{body}");
    }
}

#[test]
fn a_message_names_the_input_as_its_own_module_does() {
    let group = |family| flagged("aws_db_parameter_group", &format!("name = \"x\"; family = {family}"));
    let child = "# file: m/main.tf\nvariable \"inner\" {}\noutput \"out\" { value = var.inner }\n";
    for (argument, outside, inside, expected) in [
        ("var.a", String::new(), group("var.inner"), "a change of `var.inner`"),
        ("var.a", group("module.m.out"), String::new(), "a change of `var.a`"),
        ("1", group("module.m.out"), String::new(), "a change of `module.m`"),
    ] {
        let call = format!("module \"m\" {{\n  source = \"./m\"\n  inner  = {argument}\n}}\n");
        let findings = Project::new(&[INPUTS, &call, &outside, child, &inside].concat()).findings();
        assert!(findings[0].related[0].message.contains(expected), "{findings:?}");
    }
}

#[test]
fn a_callers_literal_stays_an_input_and_its_expression_is_followed() {
    let child =
        format!("# file: m/main.tf\n{INPUTS}{}", flagged("aws_db_parameter_group", "name = var.a; family = var.b"));
    let call = |a, b| format!("module \"m\" {{\n  source = \"./m\"\n  a = {a}\n  b = {b}\n}}\n{child}");
    assert_eq!(verdict(&call("\"x\"", "\"mysql8.0\"")), "warning cbd-name-collision");
    assert_eq!(verdict(&call("\"x-${var.b}\"", "var.b")), "");
}

#[test]
fn twins_that_a_variable_chooses_between_give_a_hint() {
    let twin = "resource \"aws_db_parameter_group\" \"y\" {\n  count = var.a ? 0 : 1\n}\n";
    let chosen = flagged("aws_db_parameter_group", "count = var.a ? 1 : 0; name = \"x\"; family = var.b");
    assert_eq!(verdict(&chosen), "warning cbd-name-collision");
    assert_eq!(verdict(&(chosen + twin)), "hint cbd-name-collision");
}

#[test]
fn a_link_collides_only_if_it_can_keep_its_ends() {
    for (type_name, body, expected) in [
        ("aws_iam_role_policy_attachment", "role = var.a; policy_arn = var.b", ""),
        ("aws_security_group_rule", "security_group_id = var.a; cidr_blocks = [var.b]", ""),
        (
            "aws_security_group_rule",
            "security_group_id = var.a; cidr_blocks = [var.b, \"10.0.0.0/8\"]",
            "warning cbd-attachment",
        ),
        ("aws_volume_attachment", "volume_id = var.a; instance_id = var.b", "warning cbd-attachment"),
    ] {
        assert_eq!(verdict(&flagged(type_name, body)), expected, "{body}");
    }
}

fn fixed(text: &str) -> String {
    let fixed = Project::new(&[INPUTS, text].concat()).fixed("cbd-name-collision");
    let left: Vec<_> = fixed
        .findings()
        .into_iter()
        .filter(|finding| finding.severity > Severity::Hint || finding.rule == "cbd-name-collision")
        .collect();
    assert_eq!(left, [], "{}", fixed.text());
    fixed.text()
}

#[test]
fn a_prefix_fits_its_limit() {
    for (type_name, body, expected) in [
        ("aws_lb_target_group", "name = \"storefront\"; port = var.a", "name_prefix = \"store-\"\n"),
        ("aws_lb_target_group", "name = var.b; port = var.a", "name_prefix = \"${substr(var.b, 0, 5)}-\"\n"),
        ("aws_db_parameter_group", "name = \"db-${var.b}\"; family = var.a", "name_prefix = \"db-${var.b}-\"\n"),
    ] {
        let text = fixed(&flagged(type_name, body));
        assert!(text.contains(expected), "{text}");
    }
}

#[test]
fn a_new_suffix_follows_count_and_every_cause() {
    let text =
        fixed(&flagged("local_file", "count    = var.b; filename = \"hosts-${count.index}.ini\"; content  = var.a"));
    let expected = r#"terraform {
  required_providers {
    random = {
      source = "hashicorp/random"
    }
  }
}

variable "a" {}
variable "b" {}
resource "random_id" "x" {
  count = var.b

  byte_length = 4

  keepers = {
    content = var.a
  }
"#;
    assert!(text.starts_with(expected), "{text}");
    assert!(text.contains("filename = \"hosts-${count.index}-${random_id.x[count.index].hex}.ini\""), "{text}");
}

#[test]
fn keepers_cover_lists_dynamic_blocks_and_triggers() {
    let text = fixed(
        r#"
resource "terraform_data" "t" {}

resource "google_compute_instance" "x" {
  name                      = "web"
  allow_stopping_for_update = true

  dynamic "boot_disk" {
    for_each = (var.a)
    content {
      initialize_params {
        image = boot_disk.value.name
      }
    }
  }

  lifecycle {
    create_before_destroy = true
    replace_triggered_by  = [terraform_data.t]
  }
}
"#,
    );
    assert!(text.contains("in(var.a) : { key = key, value = value }] : boot_disk.value.name])\n"), "{text}");
    assert_eq!(text.matches("= [terraform_data.t]\n").count(), 2, "{text}");
}

#[test]
fn a_keeper_covers_an_argument_that_is_found_by_the_key_of_a_dynamic_block() {
    let disk = "dynamic \"boot_disk\" {; for_each = var.a.disks; content {; initialize_params {; image = var.b[boot_disk.key]; }; }; }";
    let text = fixed(&flagged("google_compute_instance", &format!("name = \"web\"; {disk}")));
    assert_eq!(text.matches("var.b[boot_disk.key]").count(), 2, "{text}");
    assert!(text.contains("in var.a.disks : { key = key, value = value }]"), "{text}");
    assert!(text.contains("create_before_destroy"), "{text}");
}

#[test]
fn a_keeper_is_not_written_twice() {
    let suffix = "resource \"random_id\" \"s\" {\n  keepers = {\n    family = var.b\n  }\n  \
                  lifecycle { ignore_changes = [keepers] }\n}\n";
    let group = flagged("aws_db_parameter_group", "name = random_id.s.hex; family = var.b");
    assert_eq!(fixed(&[suffix, &group].concat()).matches("family = var.b").count(), 2);
}

#[test]
fn an_existing_suffix_gets_the_keepers_that_it_lacks() {
    let pet = "resource \"random_pet\" \"p\" {\n  keepers = {\n    a = var.a\n  }\n}\n";
    let text = fixed(
        &[pet, &flagged("aws_db_parameter_group", "name = random_pet.p.id; description = var.a; family = var.b")]
            .concat(),
    );
    assert!(text.contains("  keepers = {\n    a      = var.a\n    family = var.b\n  }\n"), "{text}");
}

#[test]
fn the_flag_is_not_removed_where_it_is_inherited_too() {
    let rule = flagged("aws_security_group_rule", "cidr_blocks = var.a");
    let fixes = |text: &str| Project::new(&[INPUTS, text].concat()).finding("cbd-attachment").fixes.len();
    assert_eq!(fixes(&rule), 1);
    assert_eq!(fixes(&(rule + &flagged("terraform_data", "input = aws_security_group_rule.x.id"))), 0);
}
