//! What `impact` makes of provider facts: by version, by value, and where they are lacking.

mod derived;
mod recorded;
mod values;
mod versions;

use crate::sandbox::Sandbox;

/// The text that `impact` prints, and each change as `address action`, with `?` if it is not certain.
#[track_caller]
fn compare(sandbox: &Sandbox) -> (Vec<String>, String) {
    let args = "impact after --base-dir before";
    let report = sandbox.run(&format!("{args} --format json")).json();
    let describe = |it: &serde_json::Value| {
        let [address, action] = ["address", "action"].map(|key| it[key].as_str().unwrap());
        format!("{address} {action}{}", if it["certain"] == true { "" } else { "?" })
    };
    (report["changes"].as_array().unwrap().iter().map(describe).collect(), sandbox.run(args).stdout)
}

/// Two versions of some files. In their text, `«old|new»` stands for what differs.
fn edited(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new(&[]);
    for (name, text) in files {
        for (side, folder) in ["before", "after"].into_iter().enumerate() {
            let pick = |(at, piece): (usize, &'_ str)| {
                if at % 2 == 0 { piece.to_owned() } else { piece.split('|').nth(side).unwrap().to_owned() }
            };
            sandbox
                .write(&format!("{folder}/{name}"), text.split(['«', '»']).enumerate().map(pick).collect::<String>());
        }
    }
    sandbox
}

/// What happens to one resource, whose arguments are separated by `;`.
#[track_caller]
fn action(type_name: &str, body: &str) -> String {
    let text = format!("resource \"{type_name}\" \"a\" {{\n{}\n}}\n", body.replace(';', "\n"));
    let changes = compare(&edited(&[("main.tf", &text)])).0;
    changes.iter().map(|change| change.split(' ').nth(1).unwrap()).collect()
}

fn requires(name: &str, version: &str) -> String {
    format!("terraform {{\n  required_providers {{\n    {name} = {{ version = \"{version}\" }}\n  }}\n}}\n")
}
