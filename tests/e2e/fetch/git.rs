//! Git sources.

use super::{Machine, call, resource};

#[test]
fn a_ref_may_be_a_tag_a_branch_or_a_commit_and_only_branches_move() {
    let machine = Machine::new("");
    let first = machine.commit("net", &[("main.tf", &resource("one"))]);
    machine.git("net", "tag -a -m release v1");
    machine.commit("net", &[("main.tf", &resource("two"))]);
    let refs = [("branch", "main"), ("full", &first), ("head", ""), ("short", &first[..8]), ("tag", "v1")];
    machine.write_main(&refs.map(|(name, it)| call(name, &machine.git_source(&format!("net?ref={it}")))).concat());
    let names = || Vec::from_iter(machine.resources().iter().map(|it| it.rsplit('.').next().unwrap().to_owned()));
    machine.run("fetch").exits(0);
    assert_eq!(names(), ["two", "one", "two", "one", "one"]);

    machine.commit("net", &[("main.tf", &resource("three"))]);
    machine.git("net", "tag -f v1");
    machine.run("fetch").exits(0).says("2 fetched, 3 already cached");
    assert_eq!(names(), ["three", "one", "three", "one", "one"]);
    machine.run("fetch --upgrade").exits(0);
    assert_eq!(names(), ["three", "one", "three", "one", "three"]);
}

#[test]
fn calls_are_followed_to_any_depth_but_not_into_folders_that_nothing_calls() {
    let machine = Machine::new(&call("local", "./local"));
    machine.disk.write("project/local/main.tf", call("outer", &machine.git_source("outer//modules/a")));
    let (inner, unused) = (call("inner", &machine.git_source("inner")), call("unused", &machine.git_source("absent")));
    let sibling = call("b", "../b");
    machine.commit("outer", &[("modules/a/main.tf", &sibling), ("modules/b/main.tf", &inner), ("main.tf", &unused)]);
    let looping = resource("deep") + &call("again", &machine.git_source("inner"));
    machine.commit("inner", &[("main.tf", &looping), (".gitattributes", "*.tf export-ignore\n")]);
    machine.run("fetch").exits(0).says("2 fetched");
    assert_eq!(machine.resources(), ["module.local.module.outer.module.b.module.inner.deep"]);
}

#[test]
fn no_source_becomes_an_option_or_a_command() {
    let machine = Machine::new("");
    machine.commit("net", &[("main.tf", "")]);
    machine.disk.write("home/.gitconfig", "[protocol \"ext\"]\nallow = always\n");
    let touch = format!("touch {}", machine.disk.path("ran").display());
    let sources = [
        format!("git::ext::{touch}"),
        format!("git::--upload-pack={touch}"),
        machine.git_source(&format!("net?ref=--upload-pack={}", touch.replace(' ', "%20"))),
        machine.git_source(&format!("net';{touch};'")),
        machine.git_source("net?ref=absent"),
        machine.git_source("net?ref=abcdef12"),
    ];
    machine.write_main(&String::from_iter(sources.iter().enumerate().map(|(at, it)| call(&format!("m{at}"), it))));
    machine.run("fetch").exits(1).says("6 failed").says("remote ref absent").says("no commit `abcdef12`");
    assert!(!machine.disk.path("ran").exists());
}

#[test]
fn in_a_git_hook_the_users_repository_is_left_alone() {
    let mut machine = Machine::new("");
    machine.commit("net", &[("main.tf", &resource("a"))]);
    machine.commit("project", &[("main.tf", &call("net", &machine.git_source("net")))]);
    let before = crate::cases::files(&machine.disk.path("project"));
    for (name, path) in [("GIT_DIR", ".git"), ("GIT_WORK_TREE", "."), ("GIT_OBJECT_DIRECTORY", ".git/objects")] {
        let path = machine.disk.path("project").join(path);
        machine.set(name, path.to_str().unwrap());
    }
    machine.run("fetch").exits(0).says("1 fetched");
    assert_eq!(crate::cases::files(&machine.disk.path("project")), before);
}

#[test]
fn what_stops_the_command_is_named() {
    let mut machine = Machine::new(&resource("a"));
    machine.run("fetch").exits(0).says("Found no remote module to fetch.");
    machine.run("fetch absent").exits(2).says("cannot read absent");
    machine.commit("project", &[("main.tf", &call("net", &machine.git_source("net")))]);
    machine.run("fetch --base absent").exits(2).says("`absent`");
    machine.set("PATH", "");
    machine.run("fetch").exits(1).says("cannot run `git`");
    machine.set("LIFECYCLE_LS_CACHE", "main.tf");
    machine.run("fetch").exits(2).says("cannot write to the cache");
}
