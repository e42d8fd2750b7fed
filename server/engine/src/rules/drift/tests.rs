use crate::testing::Project;

/// The severities of one rule's findings. `; ` stands for a line break.
fn verdict(rule: &str, text: &str) -> String {
    let project = Project::new(&format!("variable \"v\" {{}}\n{}\n", text.replace("; ", "\n")));
    let findings = project.findings();
    Vec::from_iter(findings.iter().filter(|it| it.rule == rule).map(|it| it.severity.name())).join(" ")
}

fn resource(header: &str, body: &str) -> String {
    let (type_name, name) = header.split_once('.').unwrap();
    format!("resource \"{type_name}\" \"{name}\" {{\n{body}\n}}\n")
}

#[track_caller]
fn expect(rule: &str, cases: &[(String, &str)]) {
    let wrong = cases.iter().map(|(text, wanted)| (verdict(rule, text), wanted, text)).filter(|it| it.0 != **it.1);
    let wrong: Vec<_> = wrong.map(|(found, wanted, text)| format!("{found:?}, not {wanted:?}, for\n{text}")).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn owners_compete_only_for_the_same_list() {
    let role = |rest| resource("aws_iam_role.r", &format!("name = var.v; {rest}"));
    let attached = |rest| resource("aws_iam_role_policy_attachment.a", rest);
    let binding =
        |name, rest| resource(&format!("google_project_iam_binding.{name}"), &format!("project = var.v; {rest}"));
    let member = |rest| resource("google_project_iam_member.m", &format!("project = var.v; {rest}"));
    let policy = |name, rest| resource(&format!("aws_s3_bucket_policy.{name}"), rest);
    let buckets = resource("aws_s3_bucket.b", "count = 2");
    let module = |name, bucket| format!("module \"{name}\" {{\nsource = \"./m\"\nbucket = \"{bucket}\"\n}}\n");
    let inside = "# file: m/main.tf\nvariable \"bucket\" {}\n".to_owned() + &policy("p", "bucket = var.bucket");
    expect(
        "competing-owners",
        &[
            (role("managed_policy_arns = []") + &attached("role = var.v"), "warning"),
            (role("managed_policy_arns = [\"a\"]") + &attached("role = \"other\""), ""),
            (role("managed_policy_arns = null") + &attached("role = aws_iam_role.r.name"), ""),
            (role("managed_policy_arns = [\"a\"]") + &attached("count = var.v; role = aws_iam_role.r.id"), "hint"),
            (role("managed_policy_arns = var.v") + &attached("count = var.v; role = aws_iam_role.r.id"), ""),
            (binding("a", "role = \"r\"") + &binding("b", "role = \"r\""), "warning"),
            (binding("a", "role = \"r\"") + &member("role = \"r\"; condition { title = \"t\" }"), ""),
            (binding("a", "role = \"r\"") + &member("role = \"r\"; provider = google.other"), ""),
            (resource("google_project_iam_policy.p", "project = var.v") + &member("role = var.v"), "warning"),
            (
                buckets.clone()
                    + &policy("a", "bucket = aws_s3_bucket.b[0].id")
                    + &policy("b", "bucket = aws_s3_bucket.b[1].id"),
                "",
            ),
            (
                buckets
                    + &policy("a", "bucket = aws_s3_bucket.b[0].id")
                    + &policy("b", "bucket = aws_s3_bucket.b[0].bucket"),
                "warning",
            ),
            (policy("a", "for_each = var.v; bucket = each.key; policy = each.value"), ""),
            (module("a", "x") + &module("b", "x") + &inside, "warning"),
            (module("a", "x") + &module("b", "y") + &inside, ""),
            (
                resource("aws_iam_policy_attachment.a", "policy_arn = \"arn:aws:iam::aws:policy/ReadOnlyAccess\""),
                "hint",
            ),
        ],
    );
}

#[test]
fn a_new_value_on_each_run_is_reported_at_the_first_real_resource() {
    let queue = |body| resource("aws_sqs_queue.q", body);
    let held = |type_name, body| resource(&format!("{type_name}.h"), body);
    let child = "module \"m\" {\nsource = \"./m\"\nat = uuid()\n}\n# file: m/main.tf\nvariable \"at\" {}\n".to_owned();
    expect(
        "perpetual-replacement",
        &[
            (queue("name = plantimestamp()"), "warning"),
            (queue("name = formatdate(\"YYYY\", plantimestamp())"), ""),
            (queue("name = uuidv5(\"dns\", var.v)"), ""),
            (queue("name = var.v ? uuid() : \"a\""), "hint"),
            (queue("name = uuid(); lifecycle { prevent_destroy = true }"), ""),
            (held("random_id", "keepers = { at = uuid() }") + &queue("name = random_id.h.hex"), "warning"),
            (held("terraform_data", "input = uuid()") + &queue("name = terraform_data.h.output"), "warning"),
            (
                held("terraform_data", "input = uuid(); lifecycle { ignore_changes = [input] }")
                    + &queue("name = terraform_data.h.output"),
                "",
            ),
            (
                held("random_id", "keepers = { at = uuid() }; lifecycle { ignore_changes = [keepers[\"at\"]] }")
                    + &queue("name = random_id.h.hex"),
                "",
            ),
            (child + &queue("name = var.at"), "warning"),
            (resource("local_file.f", "content = timestamp()"), "hint"),
            (resource("aws_rds_cluster.c", "availability_zones = slice(var.v, 0, 2)"), "warning"),
            (resource("aws_rds_cluster.c", "availability_zones = slice(var.v, 0, 3)"), ""),
            (resource("aws_instance.i", "security_groups = [\"sg-1\"]"), "warning"),
            (resource("aws_instance.i", "root_block_device { kms_key_id = \"alias/disks\" }"), "warning"),
        ],
    );
}

#[test]
fn only_the_keys_that_are_new_on_each_run_are_ignored() {
    let tags = "tags = merge(var.v, { A = timestamp(), B = uuid(), C = 1 })";
    let text = resource("aws_sqs_queue.q", &format!("  {tags}"));
    let fixed = Project::new(&format!("variable \"v\" {{}}\n{text}")).fixed("perpetual-diff").text();
    assert!(fixed.contains("ignore_changes = [tags[\"A\"], tags[\"B\"]]"), "{fixed}");
    expect(
        "perpetual-diff",
        &[
            (resource("aws_sqs_queue.q", &format!("{tags}; lifecycle {{ ignore_changes = [tags[\"A\"]] }}")), "hint"),
            (resource("aws_sqs_queue.q", &format!("{tags}; name = uuid()")), ""),
            (resource("acme_server.s", "size = uuid()"), "hint"),
            (resource("acme_server.s", "triggers = { at = uuid() }"), ""),
        ],
    );
}

#[test]
fn only_a_lookup_that_moves_floats() {
    let image = |lookup: &str, rest: &str| {
        let disk = "boot_disk {; initialize_params { image = data.google_compute_image.i.self_link }; }";
        format!("data \"google_compute_image\" \"i\" {{\n{lookup}\n}}\n")
            + &resource("google_compute_instance.m", &format!("{disk}; {rest}"))
    };
    let parameter = |name| {
        format!("data \"aws_ssm_parameter\" \"p\" {{ name = {name} }}\n")
            + &resource("aws_instance.m", "ami = data.aws_ssm_parameter.p.value")
    };
    expect(
        "floating-replacement",
        &[
            (image("family = var.v", ""), "warning"),
            (image("name = var.v", ""), ""),
            (image("family = var.v", "lifecycle { create_before_destroy = true }"), ""),
            (image("family = var.v", "lifecycle { ignore_changes = [boot_disk[0].initialize_params] }"), ""),
            (parameter("\"/aws/service/${var.v}\""), "warning"),
            (parameter("\"/ours/${var.v}\""), ""),
        ],
    );
}

#[test]
fn only_positions_shift() {
    let bucket = |body| {
        "variable \"l\" { type = list(string) }\nvariable \"m\" { type = map(string) }\n".to_owned()
            + &resource("aws_s3_bucket.b", body)
    };
    expect(
        "count-index-shift",
        &[
            (bucket("count = var.v ? length(var.l) : 0; bucket = lookup(var.l[count.index], \"name\")"), "warning"),
            (bucket("count = length(var.m); bucket = keys(var.m)[count.index]"), "warning"),
            (bucket("count = length(var.l); tags = { Name = var.l[count.index] }"), ""),
            (bucket("count = length(var.l); bucket = \"b-${count.index}\""), ""),
            (bucket("for_each = { for i, name in var.l : i => name }; bucket = each.value"), "warning"),
            (bucket("for_each = { for i, name in var.m : i => name }; bucket = each.value"), ""),
            (bucket("for_each = { for i, name in var.l : name => i }; bucket = each.key"), ""),
        ],
    );
}

#[test]
fn a_late_read_is_followed_into_and_out_of_modules() {
    let first = resource("terraform_data.first", "input = var.v");
    let call = |name, rest| format!("module \"{name}\" {{\nsource = \"./{name}\"\n{rest}\n}}\n");
    let group = |vpc| resource("aws_security_group.g", &format!("vpc_id = {vpc}"));
    let lookup = |rest| format!("data \"aws_vpc\" \"d\" {{\n{rest}\n}}\n");
    let inner = format!("# file: a/main.tf\n{}output \"id\" {{ value = data.aws_vpc.d.id }}\n", lookup(""));
    let taker = format!("# file: b/main.tf\nvariable \"id\" {{}}\n{}", group("var.id"));
    let waits = "depends_on = [terraform_data.first]";
    expect(
        "deferred-read-replacement",
        &[
            (
                [first.clone(), call("a", waits), call("b", "id = module.a.id"), inner.clone(), taker.clone()].concat(),
                "warning",
            ),
            (
                [first.clone(), call("a", ""), call("b", &format!("id = module.a.id; {waits}")), inner, taker].concat(),
                "",
            ),
            (
                [
                    lookup("depends_on = [data.aws_region.r]"),
                    "data \"aws_region\" \"r\" {}\n".into(),
                    group("data.aws_vpc.d.id"),
                ]
                .concat(),
                "",
            ),
            (
                [
                    first,
                    "locals { id = terraform_data.first.output }\n".into(),
                    lookup("cidr_block = local.id"),
                    group("data.aws_vpc.d.id"),
                ]
                .concat(),
                "",
            ),
        ],
    );
}

#[test]
fn a_child_is_stale_only_if_it_stays_while_its_parent_is_replaced() {
    let machine = |name| {
        resource(
            "google_compute_instance.m",
            &format!("name = {name}; boot_disk {{; initialize_params {{ image = var.v }}; }}"),
        )
    };
    let grant = |rest| {
        resource("google_compute_instance_iam_member.g", &format!("instance_name = google_compute_instance.m.{rest}"))
    };
    expect(
        "stale-child",
        &[
            (machine("\"m\"") + &grant("name"), "warning"),
            (machine("\"m\"") + &grant("id"), ""),
            (machine("md5(var.v)") + &grant("name"), ""),
            (
                machine("\"m\"") + &grant("name; lifecycle { replace_triggered_by = [google_compute_instance.m.id] }"),
                "",
            ),
            (resource("google_compute_instance.m", "name = \"m\"; zone = var.v") + &grant("name"), ""),
            (resource("aws_api_gateway_deployment.d", ""), "warning"),
            (resource("aws_s3_object.o", "source = \"${path.module}/index.html\""), "warning"),
            (resource("aws_s3_object.o", "source = \"index.html\"; etag = var.v"), ""),
            (resource("aws_s3_object.o", "source = \"app-1.2.zip\""), ""),
            (resource("aws_lambda_function.f", "filename = var.v"), ""),
            (
                resource("aws_lambda_function.f", "filename = \"stub.zip\"; lifecycle { ignore_changes = [filename] }"),
                "",
            ),
        ],
    );
}

#[test]
fn other_owners_of_a_value_are_known() {
    let database = |body| resource("aws_db_instance.d", body);
    let group =
        |tags| resource("aws_eks_node_group.g", &format!("scaling_config {{ desired_size = 2 }}; tags = {tags}"));
    expect(
        "ignore-changes-missing",
        &[
            (
                database("engine = \"postgres\"; engine_version = \"16.3\"; auto_minor_version_upgrade = true"),
                "warning",
            ),
            (database("engine = \"mysql\"; engine_version = \"8.0\"; auto_minor_version_upgrade = true"), ""),
            (database("engine = \"mysql\"; engine_version = \"8.0.35\"; auto_minor_version_upgrade = false"), ""),
            (database("engine = \"mysql\"; engine_version = \"8.0.35\""), "hint"),
            (group("merge(var.v, { \"k8s.io/cluster-autoscaler/enabled\" = true })"), "warning"),
            (group("var.v"), ""),
            (resource("aws_ssm_parameter.p", "value = \"CHANGE_ME\""), "warning"),
            (resource("aws_ssm_parameter.p", "value = jsonencode({ user = \"\", password = \"\" })"), "warning"),
            (resource("aws_ssm_parameter.p", "value = jsonencode({ placeholder = \"a\", note = \"\" })"), ""),
            (
                "variable \"s\" { default = \"changeme\" }\n".to_owned()
                    + &resource("aws_ssm_parameter.p", "value = var.s"),
                "",
            ),
            (resource("aws_ssm_parameter.p", "value = \"todos.example.com\""), ""),
            (
                resource("azurerm_kubernetes_cluster_node_pool.p", "node_count = 1; enable_auto_scaling = true"),
                "warning",
            ),
            (resource("google_container_node_pool.p", "initial_node_count = 1; autoscaling {}"), "warning"),
        ],
    );
}

#[test]
fn a_literal_is_edited_together_with_the_name_that_repeats_it() {
    let group = |body| {
        let flagged = format!("{body}; lifecycle {{ create_before_destroy = true }}");
        "locals { family = \"mysql8.0\" }\n".to_owned() + &resource("aws_db_parameter_group.g", &flagged)
    };
    expect(
        "cbd-name-collision",
        &[
            (group("name = \"app\"; family = local.family"), "warning"),
            (group("name = md5(local.family); family = local.family"), ""),
            (group("name = \"app-mysql80\"; family = local.family"), ""),
            (group("name = \"app\"; description = var.v"), ""),
        ],
    );
}

#[test]
fn a_grant_to_the_identity_of_a_log_sink_follows_the_sink() {
    let sink = resource("google_logging_project_sink.s", "name = \"s\"; project = var.v");
    let grant = "project = \"p\"; member = google_logging_project_sink.s.writer_identity; lifecycle { create_before_destroy = true }";
    expect("cbd-attachment", &[(sink + &resource("google_project_iam_member.m", grant), "")]);
}

#[test]
fn a_list_of_blocks_is_ignored_as_a_whole() {
    let disks = resource("google_compute_instance.m", "  name = \"m\"")
        + &resource("google_compute_attached_disk.d", "  instance = google_compute_instance.m.id");
    let pool = "  remove_default_node_pool = true\n\n  node_pool {\n    name = \"default-pool\"\n  }";
    for (text, rule, entry) in [
        (disks, "competing-owners", "attached_disk"),
        (resource("google_container_cluster.c", pool), "perpetual-replacement", "node_pool"),
    ] {
        let fixed = Project::new(&text).fixed(rule).text();
        assert!(fixed.contains(&format!("ignore_changes = [{entry}]")), "{fixed}");
    }
}
