//! Archives over HTTP, sound and otherwise.

use std::io::{Cursor, Write};

use super::server::{Reply, Server};
use super::{Machine, call, resource, tar_gz};
use crate::cases::files;

fn zip(files: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn an_archive_is_found_by_its_ending_its_query_or_a_page_that_names_it() {
    let server = Server::start("http");
    server.on("/a.zip", [Reply::ok(zip(&[("inner/main.tf", &resource("zip"))]))]);
    server.on("/b?key=1", [Reply::ok(tar_gz(&[("./main.tf", &resource("tar"))]))]);
    server.on("/c?terraform-get=1", [Reply::status(200).with("X-Terraform-Get", "./a.zip//inner")]);
    let page = "<html><meta charset='utf-8'><meta content='/b?key=1&amp;archive=tgz' name='terraform-get' />";
    server.on("/d?terraform-get=1", [Reply::ok(page)]);
    let sources = [("a", "/a.zip//inner"), ("b", "/b?archive=tar.gz&key=1"), ("c", "/c"), ("d", "/d")];
    let machine = Machine::new(&sources.map(|(name, target)| call(name, &server.url(target))).concat());
    machine.run("fetch").exits(0);
    assert_eq!(machine.resources(), ["module.a.zip", "module.b.tar", "module.c.zip", "module.d.tar"]);
}

#[test]
fn each_bad_source_is_named_and_the_rest_is_fetched() {
    let (server, machine, main) = (Server::start("http"), Machine::new(""), resource("a"));
    let (sound, outside) = (tar_gz(&[("main.tf", &main)]), machine.disk.path("escaped"));
    let mut damaged = sound.clone();
    damaged[sound.len() - 6] ^= 1;
    let mut huge = tar::Header::new_ustar();
    huge.set_path("big").unwrap();
    huge.set_size(1 << 40);
    huge.set_cksum();
    let through_link = [("out", &*format!("-> {}", machine.disk.root().display())), ("out/escaped", "x")];
    let cases = [
        (Reply::ok("<html>"), "it is not a zip, tar.gz or tar archive"),
        (Reply::ok(&sound[..sound.len() / 2]), "cannot unpack the archive"),
        (Reply::ok(damaged), "checksum"),
        (Reply::ok(&zip(&[("main.tf", &main)])[..50]), "cannot unpack the archive"),
        (Reply::ok(tar_gz(&[("../../../../escaped", "x")])), "outside its folder"),
        (Reply::ok(tar_gz(&[(outside.to_str().unwrap(), "x")])), "outside its folder"),
        (Reply::ok(zip(&[("a\\..\\..\\escaped", "x")])), "outside its folder"),
        (Reply::ok(tar_gz(&through_link)), "symbolic link"),
        (Reply::ok(tar_gz(&[through_link[0], ("out/escaped", "-> x")])), "symbolic link"),
        (Reply::ok(huge.as_bytes()), "exceed the limit of 512 MiB"),
        (Reply::ok("").promising(1 << 30), "exceeds the limit of 256 MiB"),
        (Reply::ok(&sound[..9]).promising(99), "was cut off"),
        (Reply::status(404), "404 Not Found"),
    ];
    server.on("/sound.tgz", [Reply::ok(&sound)]);
    let mut calls = call("sound", &server.url("/sound.tgz"));
    for (number, (reply, _)) in cases.iter().enumerate() {
        server.on(&format!("/{number}.tgz"), [reply.clone()]);
        calls += &call(&format!("m{number}"), &server.url(&format!("/{number}.tgz")));
    }
    calls += &call("summed", &server.url("/sound.tgz?checksum=sha256:00"));
    calls += &call("lacking", &server.url("/sound.tgz//modules/a"));
    calls += &call("bucket", &format!("s3::{}", server.url("/bucket.zip")));
    machine.write_main(&calls);

    let run = machine.run("fetch").exits(1).says("1 fetched, 0 already cached, 16 failed");
    let reasons = cases.iter().map(|(_, reason)| *reason).chain(["`checksum`", "no folder `modules`", "terraform get"]);
    for (number, reason) in reasons.enumerate() {
        let start = format!("error: main.tf:{}: cannot fetch ", 4 + 3 * number);
        assert!(run.stderr.lines().any(|line| line.starts_with(&start) && line.contains(reason)), "{start} {run:#?}");
    }
    assert_eq!(machine.resources(), ["module.sound.a"]);
    let has_escaped = |dir: &std::path::Path| dir.join("escaped").symlink_metadata().is_ok();
    assert!(!files(machine.disk.root()).iter().any(|file| file.ancestors().skip(1).any(has_escaped)));

    (0..cases.len()).for_each(|number| server.on(&format!("/{number}.tgz"), [Reply::ok(&sound)]));
    machine.run("fetch").says("13 fetched, 1 already cached, 3 failed");
}

#[test]
fn only_links_within_the_package_are_kept() {
    let server = Server::start("http");
    let machine = Machine::new(&call("m", &server.url("/m.tgz")));
    machine.disk.write("private.tf", resource("private"));
    let archive = tar_gz(&[
        ("shared/file", &resource("shared")),
        ("inside.tf", "-> shared/file"),
        ("absolute.tf", &format!("-> {}", machine.disk.path("private.tf").display())),
        ("here", "-> ."),
        ("climbing.tf", "-> here/../../../private.tf"),
    ]);
    server.on("/m.tgz", [Reply::ok(archive)]);
    machine.run("fetch").exits(0);
    assert_eq!(machine.resources(), ["module.m.shared"]);
}

#[test]
fn credentials_in_a_source_are_used_and_never_shown() {
    let server = Server::start("http");
    server.on("/a.zip?key=s3cret", [Reply::ok(zip(&[("main.tf", &resource("a"))]))]);
    let url = |target: &str| server.url(target).replace("://", "://me:s3cret@");
    let token_as_user = server.url("/c.git?ref=v1&sshkey=s3cret").replace("://", "://s3cret@");
    let sources =
        [url("/a.zip?key=s3cret"), url("/b.zip?key=s3cret"), format!("git::{token_as_user}"), url(":x/d.zip")];
    server.on("/c.git/info/refs?service=git-upload-pack", [Reply::status(401).with("WWW-Authenticate", "Basic")]);
    let calls = sources.iter().enumerate().map(|(number, source)| call(&format!("m{number}"), source));
    let run =
        Machine::new(&calls.collect::<String>()).run("fetch").exits(1).says("1 fetched, 0 already cached, 3 failed");
    assert!(!run.says(&format!("git::{}: git failed", server.url("/c.git?ref=v1"))).stderr.contains("s3cret"));
    assert!(server.requests().contains(&("/a.zip?key=s3cret".into(), Some("Basic bWU6czNjcmV0".into()))));
}
