//! The pull-request report.

mod comment;
mod loss;
mod secrets;

use crate::sandbox::{Run, Sandbox};

/// Two versions of `main.tf`.
fn versions(before: &str, after: &str) -> Sandbox {
    // The databases here have as few arguments as will do.
    let settings = ("after/lifecycle-ls.toml", "rules.destroy-needs-snapshot = \"off\"\n");
    Sandbox::new(&[("before/main.tf", before), ("after/main.tf", after), settings])
}

fn impact(sandbox: &Sandbox, options: &str) -> Run {
    sandbox.run_in("after", &format!("impact --base-dir ../before {options}"))
}

/// `lines` are its arguments, with `; ` between them.
fn block(address: &str, lines: &str) -> String {
    let (type_name, name) = address.split_once('.').unwrap();
    let body: String = lines.split("; ").filter(|line| !line.is_empty()).map(|line| format!("  {line}\n")).collect();
    format!("resource \"{type_name}\" \"{name}\" {{\n{body}}}\n")
}

/// It is replaced when `encrypted` changes.
fn database(encrypted: &str, more: &str) -> String {
    block("aws_db_instance.orders", &format!("storage_encrypted = {encrypted}; {more}"))
}
