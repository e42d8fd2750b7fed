use super::Cursor;
use crate::Dialect;

fn labels_at(cursor: &Cursor) -> Vec<String> {
    cursor.analysis().completions(cursor.offset).into_iter().map(|completion| completion.label).collect()
}

/// The same must come with the text cut off at the cursor, and with CRLF.
fn labels(fixture: &str) -> Vec<String> {
    let whole = labels_at(&Cursor::new(fixture));
    assert_eq!(labels_at(&Cursor::new(&fixture[..fixture.find("$0").unwrap() + 2])), whole);
    assert_eq!(labels_at(&Cursor::new(&fixture.replace('\n', "\r\n"))), whole);
    whole
}

fn accepted(fixture: &str, label: &str) -> String {
    let cursor = Cursor::new(fixture);
    let chosen = cursor.analysis().completions(cursor.offset).into_iter().find(|found| found.label == label).unwrap();
    let mut text = cursor.text().to_owned();
    text.replace_range(chosen.span.range(), &chosen.text);
    text
}

fn instance(lifecycle: &str) -> String {
    let body = "  ami = \"x\"\n  tags = { Name = \"web\" }\n  root_block_device {\n    volume_size = 8\n  }\n";
    format!("resource \"aws_instance\" \"web\" {{\n{body}  lifecycle {{\n    {lifecycle}\n  }}\n}}\n")
}

#[test]
fn keys_follow_the_host_the_dialect_and_the_version() {
    let keys = |host: &str, dialect, version| {
        labels_at(&Cursor::for_tool(&format!("{host} {{\n  lifecycle {{\n    $0\n  }}\n}}\n"), dialect, version))
    };
    let resource = r#"resource "a_b" "c""#;
    assert_eq!(
        keys(resource, Dialect::Terraform, "1.1.0"),
        ["create_before_destroy", "prevent_destroy", "ignore_changes"]
    );
    assert_eq!(keys(resource, Dialect::Terraform, "1.14.0").last().unwrap(), "action_trigger");
    assert_eq!(keys(resource, Dialect::OpenTofu, "1.11.0").last().unwrap(), "enabled");
    assert_eq!(keys(r#"data "a_b" "c""#, Dialect::Terraform, "1.9.0"), ["precondition", "postcondition"]);
    assert_eq!(keys("removed", Dialect::Terraform, "1.9.0"), ["destroy"]);
    assert_eq!(keys(r#"module "m""#, Dialect::OpenTofu, "1.11.0"), ["enabled"]);
    assert!(keys(r#"module "m""#, Dialect::Terraform, "1.15.0").is_empty());
}

#[test]
fn a_key_is_not_offered_twice() {
    let keys = labels(&instance("prevent_destroy = true\n    precondition {\n    }\n    pre$0"));
    assert!(keys.contains(&"precondition".into()) && !keys.contains(&"prevent_destroy".into()), "{keys:?}");
    assert_eq!(labels(&instance("precondition {\n      condition = var.ok\n      $0\n    }")), ["error_message"]);
    assert_eq!(accepted(&instance("prev$0ent = true"), "prevent_destroy"), instance("prevent_destroy = true"));
}

#[test]
fn nothing_is_offered_elsewhere() {
    for lifecycle in [
        "# pre$0",
        "/* $0 */",
        "ignore_changes = [\"a$0\"]",
        "ignore_changes = [ami] $0",
        "ignore_changes = [tags[$0]]",
    ] {
        assert_eq!(labels_at(&Cursor::new(&instance(lifecycle))), [""; 0], "{lifecycle}");
    }
    assert!(labels("resource \"a_b\" \"c\" {\n  container {\n    lifecycle {\n      $0\n    }\n  }\n}\n").is_empty());
    assert!(labels("resource \"a_b\" \"c\" {\n  lifecycle = {\n    $0\n  }\n}\n").is_empty());
    assert!(labels("resource \"a_b\" \"c\" {\n  lifecycle {\n  }\n  $0\n}\n").is_empty());
}

#[test]
fn ignore_changes_offers_what_is_written_first_and_nothing_computed() {
    let paths = labels(&instance("ignore_changes = [$0]"));
    assert_eq!(paths[..5], ["ami", "tags", "tags[\"Name\"]", "root_block_device", "root_block_device[0].volume_size"]);
    assert!(paths.contains(&"user_data".into()) && !paths.contains(&"arn".into()) && !paths.contains(&"id".into()));
    assert_eq!(labels_at(&Cursor::new(&instance("ignore_changes = [\n      ami,\n      t$0\n    ]")))[0], "tags");
    assert_eq!(
        labels("resource \"a_b\" \"c\" {\n  size = 1\n  count = 2\n  lifecycle { ignore_changes = [$0] }\n}\n"),
        ["size"]
    );
}

#[test]
fn ignore_changes_goes_into_lists_and_not_into_sets() {
    for typed in ["root_block_device[0].$0", "root_block_device.io$0"] {
        let fixture = instance(&format!("ignore_changes = [ami, {typed}]"));
        assert!(labels(&fixture).contains(&"iops".into()));
        assert_eq!(accepted(&fixture, "iops"), instance("ignore_changes = [ami, root_block_device[0].iops]"));
    }
    assert!(labels(&instance("ignore_changes = [ebs_block_device.$0]")).is_empty());
}

#[test]
fn triggers_are_other_resources_that_make_no_cycle() {
    let fixture = |typed: &str| {
        let others = r#"data "a_b" "source" {}
resource "terraform_data" "one" {}
resource "terraform_data" "many" { count = 2 }
resource "terraform_data" "after" { input = local.app }
resource "random_id" "key" {}
locals { app = terraform_data.app[0].id }
"#;
        format!(
            "{others}resource \"terraform_data\" \"app\" {{\n  count = 2\n  lifecycle {{\n    replace_triggered_by = [{typed}]\n  }}\n}}\n"
        )
    };
    let data = ["terraform_data.one", "terraform_data.many[count.index]", "terraform_data.many"];
    assert_eq!(labels(&fixture("$0")), [&data[..], &["random_id.key"]].concat());
    assert_eq!(labels(&fixture("terraform_data.$0")), data);
    assert_eq!(accepted(&fixture("terraform_data.o$0"), "terraform_data.one"), fixture("terraform_data.one"));
    for typed in ["terraform_data.one.$0", "terraform_data.many[count.index].i$0"] {
        assert_eq!(labels(&fixture(typed)), ["id", "input", "output", "triggers_replace"]);
    }
    for typed in ["terraform_data.many.$0", "terraform_data.app[0].$0", "var.$0"] {
        assert!(labels(&fixture(typed)).is_empty(), "{typed}");
    }
}
