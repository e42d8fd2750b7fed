use crate::providers::facts::Evidence;
use crate::providers::hazards::Behaviour;
use crate::providers::{Catalog, Forces, Type, TypeKind, provider_versions};

fn forces(name: &str, path: &str) -> Forces {
    Catalog::default().resource(name).unwrap().forces(path)
}

#[test]
fn schemas_keep_nesting_and_flags() {
    let catalog = Catalog::default();
    let schema = catalog.resource("aws_instance").unwrap().schema().unwrap();
    assert_eq!(schema.get("tags").unwrap().ty, Type::Map(Box::new(Type::String)));
    let arn = schema.get("arn").unwrap();
    assert!(arn.computed && !arn.is_settable());
    let root = schema.get("root_block_device").unwrap();
    assert!(root.is_block && root.optional && matches!(root.ty, Type::List(_)));
    assert!(matches!(schema.get("ebs_block_device").unwrap().ty, Type::Set(_)));
    assert!(matches!(schema.get("timeouts").unwrap().ty, Type::Object(_)));
    assert_eq!(schema.find("root_block_device.volume_size").unwrap().ty, Type::Number);
    assert_eq!(schema.find("root_block_device.size"), None);
    assert!(catalog.resource("random_password").unwrap().schema().unwrap().get("result").unwrap().sensitive);
}

#[test]
fn kinds_do_not_mix() {
    let catalog = Catalog::default();
    assert!(catalog.resource("aws_caller_identity").is_none());
    let schema = |kind, name| catalog.find(kind, name, 0..=u32::MAX)?.schema();
    assert!(schema(TypeKind::DataSource, "aws_caller_identity").unwrap().get("account_id").is_some());
    assert!(schema(TypeKind::DataSource, "random_password").is_none());
    assert!(schema(TypeKind::Ephemeral, "random_password").unwrap().get("length").unwrap().required);
    for unknown in ["", "aws", "aws_", "aws_*", "acme_widget"] {
        assert!(catalog.resource(unknown).is_none(), "{unknown}");
    }
}

#[test]
fn only_full_coverage_says_never() {
    assert_eq!(forces("aws_iam_role", "name"), Forces::Always);
    assert_eq!(forces("aws_iam_role", "description"), Forces::Never);
    assert_eq!(forces("aws_iam_role", "added_in_a_later_release"), Forces::Unknown);
    assert_eq!(forces("aws_kinesis_firehose_delivery_stream", "tags"), Forces::Unknown);
}

#[test]
fn a_path_into_an_attribute_follows_it_and_a_path_into_a_block_does_not() {
    assert_eq!(forces("null_resource", "triggers.revision"), Forces::Always);
    assert_eq!(forces("terraform_data", "triggers_replace.a.b"), Forces::Always);
    assert_eq!(forces("terraform_data", "input.a"), Forces::Never);
    assert_eq!(forces("google_compute_instance", "network_interface"), Forces::Always);
    assert_eq!(forces("google_compute_instance", "network_interface.subnetwork"), Forces::Never);
}

#[test]
fn a_providers_row_reaches_the_types_that_have_the_argument() {
    assert_eq!(forces("aws_vpc", "region"), Forces::Always);
    assert!(
        Catalog::default().resource("aws_iam_role").unwrap().forcing_inside("").all(|row| row.attribute != "region")
    );
    assert!(Catalog::default().resource("aws_vpc").unwrap().is_effective_ignore("tags_all"));
    assert!(!Catalog::default().resource("aws_vpc").unwrap().is_effective_ignore("arn"));
}

#[test]
fn a_type_may_have_facts_and_no_schema() {
    let catalog = Catalog::default();
    let machine = catalog.resource("triton_machine").unwrap();
    assert_eq!((machine.provider(), machine.provider_version(), machine.schema()), ("triton", Some("0.9.0"), None));
    assert_eq!(machine.force_new_row("image").unwrap().evidence, Evidence::Source);
    assert_eq!(machine.forces("package"), Forces::Never);
    assert_eq!(machine.unique_name().unwrap().name_argument, "name");
}

#[test]
fn rows_are_found_from_both_of_their_types() {
    let catalog = Catalog::default();
    let resource = |name| catalog.resource(name).unwrap();
    assert!(resource("aws_autoscaling_group").holds().contains(&resource("aws_launch_configuration").held_by()[0]));
    assert!(resource("aws_appautoscaling_target").scales().contains(&resource("aws_ecs_service").scaled_by()[0]));
}

#[test]
fn switches_list_their_types() {
    let catalog = Catalog::default();
    let types = catalog.types_with_toggle("allow_stopping_for_update");
    assert_eq!(types, ["google_compute_instance", "google_compute_instance_from_template"]);
    assert!(catalog.types_with_toggle("name").is_empty());
}

#[test]
fn data_sources_are_stable_pure_or_neither() {
    let catalog = Catalog::default();
    assert_eq!(catalog.data_source_behaviour("aws_region"), Some(Behaviour::Stable));
    assert_eq!(catalog.data_source_behaviour("cloudinit_config"), Some(Behaviour::Pure));
    assert_eq!(catalog.data_source_behaviour("aws_ami"), None);
}

#[test]
fn a_type_has_its_providers_version() {
    let catalog = Catalog::default();
    for name in ["aws_vpc", "terraform_data"] {
        let resource = catalog.resource(name).unwrap();
        assert!(provider_versions().any(|known| known == (resource.provider(), resource.provider_version().unwrap())));
    }
}
