use super::Cursor;
use crate::Dialect;

fn labels_at(cursor: &Cursor) -> Vec<String> {
    cursor.analysis().completions(cursor.offset, false).into_iter().map(|completion| completion.label).collect()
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
    let chosen =
        cursor.analysis().completions(cursor.offset, false).into_iter().find(|found| found.label == label).unwrap();
    let mut text = cursor.text().to_owned();
    text.replace_range(chosen.span.range(), &chosen.text);
    chosen.comma_at.into_iter().for_each(|at| text.insert(at as usize, ','));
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
    for lifecycle in
        ["# pre$0", "/* $0 */", "ignore_changes = [\"a$0\"]", "ignore_changes = [ami] $0", "ignore_changes = [ami[$0]]"]
    {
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
    for typed in ["terraform_data.app[0].$0", "var.$0"] {
        assert!(labels(&fixture(typed)).is_empty(), "{typed}");
    }
}

#[test]
fn a_list_that_was_just_opened_offers_nothing_unasked() {
    let unasked = |lifecycle| {
        let cursor = Cursor::new(&instance(lifecycle));
        cursor.analysis().completions(cursor.offset, true).len()
    };
    assert_eq!(unasked("ignore_changes = [$0]"), 0);
    assert_eq!(unasked("ignore_changes = [ami,$0"), 0);
    assert_eq!(unasked("ignore_changes = [tags[$0]]"), 1);
}

#[test]
fn an_entry_is_continued_and_parted_from_its_neighbours() {
    for (typed, label, result) in [
        ("[tags[$0]]", "[\"Name\"]", "[tags[\"Name\"]]"),
        ("[tags[$0]", "[\"Name\"]", "[tags[\"Name\"]]"),
        ("[tags[\"N$0\"], ami]", "[\"Name\"]", "[tags[\"Name\"], ami]"),
        ("[tags.N$0]", "[\"Name\"]", "[tags[\"Name\"]]"),
        ("[root_block_device[$0]]", "[0]", "[root_block_device[0]]"),
        ("[ami t$0]", "tags", "[ami, tags]"),
        ("[$0ami]", "tags", "[tags, ami]"),
        ("[\n  ami # old\n  $0\n  user_data,\n]", "tags", "[\n  ami, # old\n  tags,\n  user_data,\n]"),
        ("[$0\n    prevent_destroy = true", "tags", "[tags\n    prevent_destroy = true"),
    ] {
        let list = |text| instance(&format!("ignore_changes = {text}"));
        assert_eq!(accepted(&list(typed), label), list(result));
    }
}

#[test]
fn nested_paths_get_their_indexes_and_the_keys_of_locals() {
    let disk = |path| {
        format!("resource \"google_compute_instance\" \"a\" {{\n  lifecycle {{ ignore_changes = [{path}] }}\n}}\n")
    };
    assert_eq!(
        accepted(&disk("boot_disk.initialize_params.$0"), "image"),
        disk("boot_disk[0].initialize_params[0].image")
    );
    let namespace = r#"locals { shared = { "a/b" = 1 } }
resource "kubernetes_namespace" "a" {
  metadata { annotations = merge(local.shared, var.more, { own = 2 }) }
  lifecycle { ignore_changes = [metadata[0].annotations[$0]] }
}"#;
    assert_eq!(labels(namespace), ["[\"a/b\"]", "[\"own\"]"]);
}

fn triggering(target: &str, host: &str, typed: &str) -> Vec<String> {
    labels_at(&Cursor::new(&format!(
        "variable \"a\" {{}}\nvariable \"b\" {{}}\nresource \"terraform_data\" \"t\" {{\n{target}\ninput = var.a\n}}\n\
         resource \"random_id\" \"u\" {{\n{host}\nlifecycle {{\nreplace_triggered_by = [{typed}]\n}}\n}}\n"
    )))
}

#[test]
fn the_own_key_is_offered_only_where_the_instances_match() {
    let (whole, keyed) = ("terraform_data.t", "terraform_data.t[count.index]");
    assert_eq!(triggering("count = var.a", "count = var.a", "$0"), [keyed, whole]);
    assert_eq!(triggering("count = 1 + 1", "count = 2", "$0"), [keyed, whole]);
    assert_eq!(triggering("count = var.a", "count = var.b", "$0"), [whole]);
    assert_eq!(triggering("count = 2", "count = 3", "$0"), [whole]);
    assert_eq!(triggering("for_each = { a = 1 }", "for_each = { b = 1 }", "$0"), [whole]);
    assert_eq!(triggering("count = 2", "count = 2", "terraform_data.t[$0]"), ["[count.index]", "[0]", "[1]"]);
    assert_eq!(triggering("count = 2", "count = 3", "terraform_data.t[$0]"), ["[0]", "[1]"]);
    assert_eq!(
        triggering("for_each = { a = 1 }", "for_each = var.b", "terraform_data.t[$0]"),
        ["[\"a\"]", "[each.key]"]
    );
}

#[test]
fn what_a_rule_would_flag_comes_last_or_not_at_all() {
    assert_eq!(triggering("", "", "terraform_data.t.$0"), ["input", "output", "id", "triggers_replace"]);
    assert_eq!(triggering("count = 0", "", "$0"), [""; 0]);
    assert_eq!(triggering("", "", "$0, terraform_data.t"), [""; 0]);
}
