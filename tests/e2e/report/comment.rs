//! The order, grouping and size of the report.

use serde_json::json;

use super::{block, database, impact, versions};
use crate::sandbox::Sandbox;

const FORMATS: [&str; 5] = ["text", "markdown", "json", "github", "gitlab"];

fn printed(before: &str, after: &str, format: &str) -> String {
    impact(&versions(before, after), &format!("--format {format}")).stdout
}

fn trigger(name: &str, value: &str) -> String {
    block(&format!("terraform_data.{name}"), &format!("triggers_replace = {value}"))
}

fn local(name: &str, value: &str) -> String {
    format!("locals {{\n  {name} = {value}\n}}\n")
}

#[track_caller]
fn assert_in_order(text: &str, parts: &[&str]) {
    let places = parts.iter().map(|part| text.find(part).unwrap_or_else(|| panic!("no {part} in {text}")));
    assert!(places.is_sorted(), "{text}");
}

#[test]
fn the_worst_comes_first_in_text_and_markdown() {
    let version = |number: &str, encrypted| {
        let guard = format!("triggers_replace = {number}; lifecycle {{; prevent_destroy = true; }}");
        [
            block("terraform_data.updated", &format!("input = {number}")),
            "variable \"on\" {}\n".to_owned() + &trigger("doubtful", &format!("var.on ? {number} : 0")),
            trigger("replaced", number),
            database(encrypted, ""),
            block("terraform_data.guarded", &guard),
        ]
        .concat()
    };
    let imported =
        "import {\n  to = terraform_data.old\n  id = \"x\"\n}\n".to_owned() + &block("terraform_data.old", "");
    for format in ["text", "markdown"] {
        let text = printed(&version("1", "false"), &(version("2", "true") + &imported), format);
        let verdict = "Fails with 1 error; replaces 1 database; 1 edit not analysed\n";
        assert_in_order(
            &text,
            &[verdict, "prevent_destroy", ".orders", ".replaced", "Not analysed", ".doubtful", ".updated"],
        );
    }
}

#[test]
fn sixty_casualties_of_one_edit_are_one_short_entry_that_leads_with_the_database() {
    let version = |zone: &str| {
        let name = |number| format!("a_resource_whose_name_is_as_long_as_any_that_people_write_{number}");
        let others: String = (0..57).map(|number| trigger(&name(number), "local.zone")).collect();
        let queue = block("aws_sqs_queue.jobs", "name = local.zone");
        let table = block("aws_rds_cluster.orders", "cluster_identifier = local.zone");
        [local("zone", zone), others, block("aws_instance.web", "availability_zone = local.zone"), queue, table]
            .concat()
    };
    for format in ["text", "markdown"] {
        let text = printed(&version("\"a\""), &version("\"b\""), format);
        assert!(text.len() < 4000, "{text}");
        assert_in_order(
            &text,
            &["1 database", "aws_rds_cluster.orders", "aws_sqs_queue.jobs", "aws_instance.web", " `terraform_data`"],
        );
        assert_eq!(text.matches("main.tf:2`").count() + text.matches("main.tf:2:").count(), 1, "{text}");
    }
    let verbose = printed(&version("\"a\""), &version("\"b\""), "text --verbose");
    assert_eq!(verbose.matches("-/+ ").count(), 60);
}

#[test]
fn thousands_of_edits_are_folded_and_counted() {
    let many = |value| (0..2000).map(|at| trigger(&format!("r{at}"), value)).collect::<String>();
    let text = printed(&(many("1") + &database("false", "")), &(many("2") + &database("true", "")), "markdown");
    assert!(text.len() < 20_000, "{text}");
    assert_in_order(
        &text,
        &["| 2001 |", "aws_db_instance.orders", "1992 more such edits", "and 1932 `terraform_data`"],
    );
}

#[test]
fn deleting_a_file_is_one_edit() {
    let sandbox = versions("", "");
    sandbox.write("before/old.tf", trigger("a", "1") + &database("true", "") + &trigger("b", "1"));
    let text = impact(&sandbox, "--format markdown").stdout;
    assert_in_order(
        &text,
        &["Destroys 1 database", "`old.tf:4`", "Destroyed with it: `terraform_data.a`, `terraform_data.b`"],
    );
}

#[test]
fn deployments_with_the_same_result_share_a_row_and_an_entry() {
    let sandbox = Sandbox::new(&[]);
    for (version, value) in [("before", "1"), ("after", "2")] {
        let shared = block("terraform_data.a", &format!("count = var.n; triggers_replace = {value}"));
        sandbox.write(&format!("{version}/shared/main.tf"), shared + "variable \"n\" {}\n");
        for (root, count) in [("dev", 1), ("prod", 3), ("staging", 1), ("unused", 0)] {
            let call = format!("module \"m\" {{\n  source = \"../shared\"\n  n = {count}\n}}\n");
            sandbox.write(&format!("{version}/{root}/main.tf"), call);
        }
    }
    let text = impact(&sandbox, "--format markdown").says("4 deployments: 5 will be replaced").stdout;
    assert_in_order(&text, &["Replaces 5 resources in", "| `prod` | 3 | 0 |", "| `dev`, `staging` | 1 | 0 |"]);
    assert_eq!((text.matches("**Replacement:**").count(), text.contains("unused")), (1, false), "{text}");
}

#[test]
fn only_a_destroy_first_replacement_of_what_serves_traffic_is_down() {
    let is_down = |address: &str, argument: &str, more: &str| {
        let version = |value| block(address, &format!("{argument} = \"{value}\"; {more}"));
        let said =
            ["text", "markdown"].map(|it| printed(&version("a"), &version("b"), it).contains("is down meanwhile"));
        assert_eq!(said[0], said[1]);
        said[0]
    };
    assert!(is_down("aws_instance.a", "ami", ""));
    assert!(!is_down("aws_instance.a", "ami", "lifecycle {; create_before_destroy = true; }"));
    assert!(!is_down("aws_iam_role.a", "name", ""));
}

#[test]
fn an_accepted_loss_shows_its_reason_as_text() {
    let after = "# lifecycle-ls: ignore[data-loss] agreed with @team in #12\n".to_owned() + &database("true", "");
    let sandbox = versions(&database("false", ""), &after);
    assert!(impact(&sandbox, "--format markdown").stdout.contains("- Accepted: agreed with `@team` in `#12`\n"));
    assert!(impact(&sandbox, "").stdout.contains("the loss is accepted: agreed with @team in #12\n"));
    let loss = json!({"kind": "database", "certain": true, "accepted": "agreed with @team in #12"});
    assert_eq!(impact(&sandbox, "--format json").json()["changes"][0]["data_loss"], loss);
}

#[test]
fn a_key_stays_text_in_markdown() {
    let keyed = |keys: &str| block("terraform_data.a", &format!("for_each = toset([{keys}])"));
    let text = printed(&keyed(r#""`<img>` @team""#), &keyed(""), "markdown");
    assert!(text.contains("- destroy: `` terraform_data.a[\"`<img>` @team\"] ``\n"), "{text}");
}

#[test]
fn an_edited_literal_is_shown_unless_it_may_be_a_secret() {
    let shows = |template: &str| {
        let [before, after] = ["\"was\"", "\"now\""].map(|value| template.replace("VALUE", value));
        let text = printed(&before, &after, "text") + &printed(&before, &after, "markdown");
        assert_eq!(text.contains("\"was\""), text.contains("\"now\""), "{text}");
        text.contains("`\"was\"` → `\"now\"`")
    };
    assert!(shows(&(local("a", "{ b = VALUE }") + &trigger("x", "local.a.b"))));
    assert!(!shows(&(local("a", "VALUE") + &trigger("x", "sensitive(local.a)"))));
    assert!(!shows(&(local("a", "{ db_password = VALUE }") + &trigger("x", "local.a.db_password"))));
    assert!(!shows(&(local("a", "VALUE") + &block("local_sensitive_file.x", "content = local.a"))));
    assert!(!shows(
        &("variable \"a\" {\n  default = VALUE\n  sensitive = true\n}\n".to_owned() + &trigger("x", "var.a"))
    ));
}

#[test]
fn no_changes_is_said_only_when_all_was_analysed() {
    let imported = "import {\n  to = terraform_data.a\n  id = \"x\"\n}\n".to_owned() + &block("terraform_data.a", "");
    let sandbox = versions("", &imported);
    for format in FORMATS {
        let run = impact(&sandbox, &format!("--format {format}")).exits(0).says("1 edit not analysed");
        assert!(run.stdout.contains("main.tf") && run.stdout.contains("is imported"), "{run:#?}");
        assert!(!(run.stdout + &run.stderr).to_lowercase().contains("no changes"), "{format}");
    }
    assert_eq!(printed(&imported, &imported, "markdown"), "### No changes\n");
}

#[test]
fn annotations_stand_on_the_edited_line() {
    let version = |value| {
        database("local.encrypted", "") + &trigger("user", "aws_db_instance.orders.id") + &local("encrypted", value)
    };
    let sandbox = versions(&version("false"), &version("true"));
    let github = impact(&sandbox, "--format github").stdout;
    assert!(github.starts_with("::warning title=lifecycle-ls (data-loss),file=main.tf,line=8,"), "{github}");
    assert!(github.ends_with("its data is lost%0Awith it: `terraform_data.user`\n") && github.lines().count() == 1);
    let gitlab = impact(&sandbox, "--format gitlab").json();
    assert_eq!(gitlab[0]["location"], json!({"path": "main.tf", "lines": {"begin": 8, "end": 8}}));
    assert_eq!(gitlab[0]["check_name"], "data-loss");
}

#[test]
fn an_item_of_a_list_is_an_edit_and_so_is_a_change_of_its_length() {
    let version = |items: &str| {
        local("all", items) + &block("terraform_data.a", "count = 3; triggers_replace = local.all[count.index]")
    };
    let before = version("[\n1,\n2,\n3,\n4]");
    assert!(
        printed(&before, &version("[\n1,\n5,\n3,\n4]"), "markdown")
            .contains("`main.tf:4`: `local.all` changed: `2` → `5`")
    );
    assert_eq!(printed(&before, &version("[\n2,\n3,\n4]"), "markdown").matches("`local.all` changed").count(), 1);
}
