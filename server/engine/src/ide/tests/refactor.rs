use super::Cursor;

fn titles(fixture: &str) -> Vec<String> {
    let cursor = Cursor::new(fixture);
    cursor.analysis().refactorings(cursor.offset).into_iter().map(|fix| fix.title).collect()
}

#[test]
fn the_flag_is_added_with_its_dependencies() {
    let cursor = Cursor::new("resource \"a_b\" \"c\" {\n}\n$0resource \"a_b\" \"d\" {\n  x = a_b.c.id\n}\n");
    let fix = cursor.analysis().refactorings(cursor.offset).remove(0);
    assert_eq!(fix.title, "Add create_before_destroy and propagate it to 1 dependency");
    let lifecycle = "  lifecycle {\n    create_before_destroy = true\n  }\n";
    assert_eq!(
        cursor.fixed(&fix),
        format!(
            "resource \"a_b\" \"c\" {{\n{lifecycle}}}\nresource \"a_b\" \"d\" {{\n  x = a_b.c.id\n\n{lifecycle}}}\n"
        )
    );
}

#[test]
fn the_title_says_when_other_callers_get_the_flag() {
    let fixture = r#"
module "a" { source = "./m" }
module "b" { source = "./m" }
$0resource "a_b" "web" { x = module.a }
# file: m/main.tf
resource "a_b" "role" {}
"#;
    assert!(titles(fixture)[0].ends_with("1 dependency (1 shared with other callers, which get it too)"));
    assert!(titles(&fixture.replace("x = module.a", "x = [module.a, module.b]"))[0].ends_with("1 dependency"));
}

#[test]
fn what_is_there_already_is_not_offered() {
    let keys = "create_before_destroy = true\nprevent_destroy = true\nignore_changes = [x]";
    assert_eq!(
        titles("resource \"a_b\" \"c\" {\n$0x = 1\n}"),
        ["Ignore changes to x", "Add create_before_destroy", "Add prevent_destroy"]
    );
    assert!(titles(&format!("resource \"a_b\" \"c\" {{\n$0x = 1\nlifecycle {{\n{keys}\n}}\n}}")).is_empty());
    assert!(titles("data \"a_b\" \"c\" {\n$0x = 1\n}").is_empty());
}

#[test]
fn the_ignored_path_is_one_that_terraform_takes() {
    let cases = [
        ("root_block_device {\n$0volume_size = 1\n}", "root_block_device[0].volume_size"),
        ("ebs_block_device {\n$0volume_size = 1\n}", "ebs_block_device"),
        ("dynamic \"root_block_device\" {\ncontent {\n$0volume_size = 1\n}\n}", "root_block_device"),
        ("tags = {\n$0a = 1\n}", "tags"),
    ];
    for (body, path) in cases {
        assert_eq!(
            titles(&format!("resource \"aws_instance\" \"web\" {{\n{body}\n}}"))[0],
            format!("Ignore changes to {path}")
        );
    }
}

#[test]
fn an_heir_offers_the_propagation_of_its_origin() {
    let cursor = Cursor::new(
        r#"
$0resource "a_b" "c" {}
resource "a_b" "d" {}
resource "a_b" "web" {
  x = [a_b.c.id, a_b.d.id]
  lifecycle { create_before_destroy = true }
}
"#,
    );
    assert_eq!(
        cursor.analysis().propagations(cursor.offset),
        cursor.workspace.check(cursor.path.parent().unwrap())[0].fixes
    );
}
