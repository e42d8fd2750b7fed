//! The registry protocol, its faults, and tokens.

use std::thread;

use serde_json::json;

use super::server::{Reply, Server, version_list};
use super::{Machine, call, resource, tar_gz, versioned};
use crate::cases::files;

const VERSIONS: &str = "/v1/acme/net/aws/versions";
const DOWNLOAD: &str = "/v1/acme/net/aws/1.0.0/download";
const TOKEN: &str = "t0ps3cret";

fn calling(registry: &Server) -> Machine {
    Machine::new(&versioned("net", &registry.module(), "1.0.0"))
}

fn token_variable(server: &Server) -> String {
    format!("TF_TOKEN_{}", server.host.replace('.', "_"))
}

fn authorizations(server: &Server) -> Vec<Option<String>> {
    let mut all: Vec<_> = server.requests().into_iter().map(|(_, authorization)| authorization).collect();
    all.dedup();
    all
}

#[test]
fn the_newest_fitting_version_on_any_page_is_fetched() {
    let registry = Server::registry("https", &["1.0.0", "1.2.0", "1.10.0", "2.0.0"]);
    let mut first = version_list(&["1.0.0", "1.2.0"]);
    first["meta"] = json!({ "next_url": "versions?offset=2" });
    registry.on(VERSIONS, [Reply::json(first)]);
    registry.on(&format!("{VERSIONS}?offset=2"), [Reply::json(version_list(&["2.0.0", "1.10.0", "1.11.0-rc1"]))]);
    let machine = Machine::new(&(versioned("a", &registry.module(), "~> 1.0") + &call("b", &registry.module())));
    assert_eq!(machine.resources(), [""; 0]);
    assert_eq!(registry.requests(), []);

    let run = machine.run("fetch").exits(0).says("2 fetched, 0 already cached, 0 failed");
    assert_eq!(run.says(&format!("Fetched {} ~> 1.0", registry.module())).stdout, "");
    registry.requests();
    assert_eq!(machine.resources(), ["module.a.v1_10_0", "module.b.v2_0_0"]);
    assert_eq!(registry.requests(), []);
    assert_eq!(files(&machine.disk.path("project")), [machine.disk.path("project/main.tf")]);
}

#[test]
fn a_second_run_asks_only_about_ranges_and_survives_an_outage() {
    let registry = Server::registry("https", &["1.0.0", "1.1.0"]);
    registry.on(VERSIONS, [Reply::json(version_list(&["1.0.0"]))]);
    let machine = Machine::new(&versioned("net", &registry.module(), "~> 1.0"));
    machine.run("fetch").exits(0);
    registry.on(VERSIONS, [Reply::status(404), Reply::json(version_list(&["1.0.0", "1.1.0"]))]);
    machine.run("fetch").exits(0).says("warning: keeping the cached copy");
    assert_eq!(machine.resources(), ["module.net.v1_0_0"]);
    machine.run("fetch").exits(0).says("1 fetched");
    assert_eq!(machine.resources(), ["module.net.v1_1_0"]);

    registry.requests();
    machine.write_main(&versioned("net", &registry.module(), "= 1.0.0"));
    machine.run("fetch").exits(0).says("0 fetched, 1 already cached");
    assert_eq!(registry.requests(), []);
}

#[test]
fn a_location_may_be_json_a_git_source_or_a_wrapped_archive() {
    let registry = Server::registry("https", &["1.0.0", "2.0.0"]);
    let inner = format!("{}//modules/inner", registry.module());
    let machine = Machine::new(&(versioned("a", &inner, "1.0.0") + &versioned("b", &inner, "2.0.0")));
    machine.commit("net", &[("top/modules/inner/main.tf", &resource("git"))]);
    registry.on(DOWNLOAD, [Reply::json(json!({ "location": machine.git_source("net//top?ref=main") }))]);
    let wrapped = Reply::status(204).with("X-Terraform-Get", "./tarball//*?archive=tar.gz&signature=a%2Bb");
    registry.on("/v1/acme/net/aws/2.0.0/download", [wrapped]);
    let archive = tar_gz(&[("net-4f2a/modules/inner/main.tf", &resource("wrapped"))]);
    registry.on("/v1/acme/net/aws/2.0.0/tarball?signature=a%2Bb", [Reply::ok(archive)]);
    machine.run("fetch").exits(0);
    assert_eq!(machine.resources(), ["module.a.git", "module.b.wrapped"]);
}

#[test]
fn a_token_goes_only_to_its_own_host_and_into_no_output() {
    let (registry, storage) = (Server::registry("https", &["1.0.0"]), Server::registry("https", &["1.0.0"]));
    registry.on(VERSIONS, [Reply::redirect("/moved")]);
    registry.on("/moved", [Reply::redirect(&storage.url(VERSIONS))]);
    registry.on("/files/1.0.0.tar.gz", [Reply::redirect(&storage.url("/files/1.0.0.tar.gz"))]);
    let mut machine = calling(&registry);
    machine.set(&token_variable(&registry), TOKEN);
    let run = machine.run("fetch").exits(0);
    assert_eq!(machine.resources(), ["module.net.v1_0_0"]);
    assert_eq!(authorizations(&registry), [Some(format!("Bearer {TOKEN}"))]);
    assert_eq!(authorizations(&storage), [None]);
    let stored = files(&machine.disk.path("cache")).into_iter().map(|path| std::fs::read_to_string(path).unwrap());
    assert!(stored.chain([run.stdout, run.stderr]).all(|text| !text.contains(TOKEN)));

    registry.on("/.well-known/terraform.json", [Reply::json(json!({ "modules.v1": storage.url("/v1/") }))]);
    machine.run("fetch --upgrade").exits(0);
    assert_eq!(authorizations(&storage), [None]);

    machine.set(&token_variable(&registry), &format!("{TOKEN}\nmore"));
    assert!(!machine.run("fetch --upgrade").exits(1).stderr.contains(TOKEN));
}

#[test]
fn tokens_come_from_the_variable_the_credentials_file_or_the_cli_configuration() {
    let registry = Server::registry("https", &["1.0.0"]);
    let (mut machine, host) = (calling(&registry), &registry.host);
    let sent = |machine: &Machine| {
        machine.run("fetch --upgrade").exits(0);
        authorizations(&registry).into_iter().flatten().collect::<String>()
    };
    machine.disk.write("home/.terraformrc", format!("credentials \"{host}\" {{\r\n  token = \"rc\"\r\n}}\r\n"));
    assert_eq!(sent(&machine), "Bearer rc");
    let credentials = json!({ "credentials": { host: { "token": "login" }, "other.invalid": { "token": "other" } } });
    machine.disk.write("home/.terraform.d/credentials.tfrc.json", format!("\u{feff}{credentials}"));
    assert_eq!(sent(&machine), "Bearer login");
    machine.set(&token_variable(&registry), "variable");
    assert_eq!(sent(&machine), "Bearer variable");

    machine.disk.write("home/.terraformrc", format!("credentials \"{host}\" {{ token = \"{TOKEN}"));
    let run = machine.run("fetch").exits(0).says(".terraformrc: it is not valid HCL");
    assert!(!run.stderr.contains(TOKEN));
}

#[test]
fn a_host_block_takes_the_place_of_discovery() {
    let registry = Server::registry("http", &["1.0.0"]);
    let mut machine = calling(&registry);
    let services = format!("services = {{ \"modules.v1\" = \"{}\" }}", registry.url("/v1"));
    machine.disk.write("cli.tfrc", format!("host \"{}\" {{\n  {services}\n}}\n", registry.host));
    machine.set("TF_CLI_CONFIG_FILE", "../cli.tfrc");
    machine.run("fetch").exits(0);
    assert_eq!(machine.resources(), ["module.net.v1_0_0"]);
}

#[test]
fn a_refusal_says_what_to_do() {
    let registry = Server::registry("https", &["2.0.0"]);
    let mut machine = calling(&registry);
    let failed = format!("error: main.tf:1: cannot fetch {} 1.0.0: ", registry.module());
    machine.run("fetch").exits(1).says(&format!("{failed}the registry has no version that fits"));
    registry.on(VERSIONS, [Reply::status(401)]);
    machine.run("fetch").exits(1).says(&format!("401 Unauthorized; set {}", token_variable(&registry)));
    machine.set(&token_variable(&registry), TOKEN);
    machine.run("fetch").exits(1).says("was not accepted");
    registry.on(VERSIONS, [Reply::json(json!({ "modules": TOKEN }))]);
    assert!(!machine.run("fetch").exits(1).says("did not answer as a module registry does").stderr.contains(TOKEN));
}

#[test]
fn an_unknown_certificate_a_downgrade_and_a_loop_are_refused() {
    let (registry, plain) = (Server::registry("https", &["1.0.0"]), Server::registry("http", &["1.0.0"]));
    let machine = calling(&registry);
    registry.on(VERSIONS, [Reply::redirect(VERSIONS)]);
    machine.run("fetch").exits(1).says("redirects more than 10 times");
    registry.on(VERSIONS, [Reply::redirect(&plain.url(VERSIONS))]);
    machine.run("fetch").exits(1).says("not HTTPS");
    assert_eq!(plain.requests(), []);

    registry.requests();
    let other = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    machine.disk.write("trusted.pem", other.cert.pem());
    machine.run("fetch").exits(1).says("certificate");
    assert_eq!(registry.requests(), []);
}

#[test]
fn a_busy_server_and_a_cut_connection_are_tried_again() {
    let registry = Server::registry("https", &["1.0.0"]);
    let (machine, busy) = (calling(&registry), |seconds| Reply::status(429).with("Retry-After", seconds));
    for (seconds, attempts) in [("0", 4), ("3600", 1)] {
        registry.on(VERSIONS, [busy(seconds)]);
        machine.run("fetch").exits(1).says("429 Too Many Requests");
        assert_eq!(registry.requests().iter().filter(|(target, _)| target == VERSIONS).count(), attempts);
    }
    registry.on(VERSIONS, [busy("0"), Reply::status(503), Reply::json(version_list(&["1.0.0"]))]);
    let archive = tar_gz(&[("main.tf", &resource("whole"))]);
    registry.on("/files/1.0.0.tar.gz", [Reply::ok(&archive[..40]).promising(archive.len()), Reply::ok(archive)]);
    machine.run("fetch").exits(0);
    assert_eq!(machine.resources(), ["module.net.whole"]);
}

#[test]
fn runs_at_the_same_time_share_a_cache() {
    let versions = ["1.0.0", "2.0.0", "3.0.0"];
    let registry = Server::registry("https", &versions);
    let machine = Machine::new("");
    machine.commit("net", &[("main.tf", &resource("git"))]);
    let calls = versions.map(|version| versioned(&format!("m{}", &version[..1]), &registry.module(), version));
    machine.write_main(&(calls.concat() + &call("net", &machine.git_source("net"))));
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| machine.run("fetch").exits(0));
        }
    });
    assert_eq!(machine.resources(), ["module.m1.v1_0_0", "module.m2.v2_0_0", "module.m3.v3_0_0", "module.net.git"]);
    assert_eq!(machine.disk.path("cache/lifecycle-ls-modules/unfinished").read_dir().unwrap().count(), 0);
}
