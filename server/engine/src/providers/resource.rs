//! Everything that is known about one resource type.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use smol_str::SmolStr;

use super::facts::{
    Coverage, DefaultValue, EffectiveIgnore, Equivalent, Evidence, ForceNew, ForceWhen, Forces, Sameness, Shift,
    TypeCoverage,
};
use super::rows::Rows;
use super::schema::Object;
use super::stored::{Entry, Forcing, Method, Observed, Verdict};
use super::table::Row;

/// The release of a provider that facts were derived from.
#[derive(Clone, Debug)]
pub(crate) struct Release {
    pub namespace: SmolStr,
    pub name: SmolStr,
    pub version: SmolStr,
    pub major: u32,
}

/// Of a provider's source address. Without a namespace, or under OpenTofu's, it is HashiCorp's.
pub(crate) fn namespace_and_name(address: &str) -> (SmolStr, SmolStr) {
    let mut parts = address.rsplit('/');
    let name = parts.next().unwrap_or_default();
    let namespace = parts.next().filter(|&namespace| namespace != "opentofu").unwrap_or("hashicorp");
    (namespace.into(), name.into())
}

impl Release {
    pub(super) fn new(address: &str, version: &str) -> Self {
        let (namespace, name) = namespace_and_name(address);
        let major = version.split('.').next().and_then(|it| it.parse().ok()).unwrap_or_default();
        Self { namespace, name, version: version.into(), major }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct ResourceType {
    name: String,
    release: Option<Release>,
    own_schema: Option<Object>,
    user_schema: Option<Object>,
    /// Where every argument was examined, who says so. An argument with no row then updates in place.
    complete: Option<Evidence>,
    /// Sorted by attribute.
    force_new: Vec<ForceNew>,
    conditions: Vec<ForceWhen>,
    /// The blocks that `complete` does not reach into.
    unexamined: Vec<String>,
    rows: Rows,
    is_doubted: bool,
    doubted: OnceLock<Box<Self>>,
}

/// The part of a type's name that names its provider.
pub(crate) fn provider_of(type_name: &str) -> &str {
    &type_name[..type_name.bytes().take_while(|&byte| byte != b'_').count()]
}

impl ResourceType {
    /// Layers the generated facts, the curated rows and the user's rows; a later layer wins.
    pub(super) fn new(
        name: &str,
        generated: Option<(Release, Entry)>,
        user_schema: Option<Object>,
        rows: Rows,
    ) -> Self {
        let (release, entry) = generated.unzip();
        let Entry { schema, examined, mut forcing } = entry.unwrap_or_default();
        let own_schema = Object::from_stored(schema);
        let mut complete = examined.map(evidence_of);
        if let Some(row) = rows.parse::<TypeCoverage>("type", name).pop() {
            complete = (row.coverage == Coverage::Full).then_some(row.evidence);
            forcing.retain(|row| !matches!(row.verdict, Verdict::Unknown | Verdict::Unexamined));
        }
        let schema = user_schema.as_ref().or(own_schema.as_ref());
        let applies = |path: &str, majors: &[usize], evidence: Evidence| {
            let is_taken = schema.is_none_or(|schema| schema.find(path).is_some_and(|it| it.is_settable()));
            let has_major =
                release.as_ref().is_none_or(|it| majors.is_empty() || majors.contains(&(it.major as usize)));
            has_major && (is_taken || evidence == Evidence::User)
        };
        let mut curated = rows.parse::<ForceNew>("type", name);
        curated.retain(|row| applies(&row.attribute, &row.majors, row.evidence));
        let mut conditions = rows.parse::<ForceWhen>("type", name);
        conditions.retain(|row| applies(&row.attribute, &row.majors, row.evidence));
        let by_users: Vec<_> = conditions.iter().filter(|row| row.evidence == Evidence::User).cloned().collect();
        conditions
            .retain(|row| row.evidence == Evidence::User || by_users.iter().all(|it| it.attribute != row.attribute));

        let row = |path: &str, forces, evidence| ForceNew {
            type_name: name.into(),
            attribute: path.into(),
            forces,
            majors: Vec::new(),
            evidence,
        };
        let mut force_new =
            Vec::from_iter(forcing.iter().map(|it| row(&it.path, forces_of(it.verdict), evidence_of(it.method))));
        curated.extend(conditions.iter().map(|it| row(&it.attribute, Forces::Conditional, it.evidence)));
        curated.sort_by_key(|row| row.evidence == Evidence::User);
        let is_own = |found: &&Forcing| curated.iter().all(|row| row.attribute != found.path);
        conditions.extend(forcing.iter().filter(is_own).flat_map(|found| conditions_of(name, found)));
        force_new.extend(curated);
        let by_attribute: BTreeMap<_, _> = force_new.into_iter().map(|row| (row.attribute.clone(), row)).collect();
        Self {
            name: name.to_owned(),
            release,
            own_schema,
            user_schema,
            complete,
            force_new: by_attribute.into_values().collect(),
            conditions,
            unexamined: forcing
                .into_iter()
                .filter(|it| it.verdict == Verdict::Unexamined)
                .map(|it| it.path + ".")
                .collect(),
            rows,
            is_doubted: false,
            doubted: OnceLock::new(),
        }
    }

    /// The type for a major version that has no facts: only the user's own rows still say `Always` or `Never`.
    pub(crate) fn doubted(&self) -> &Self {
        self.doubted.get_or_init(|| {
            let mut doubted = Box::new(Self { is_doubted: true, ..self.clone() });
            doubted.conditions.retain(|row| row.evidence == Evidence::User);
            doubted.complete.take_if(|evidence| *evidence != Evidence::User);
            for row in doubted.force_new.iter_mut().filter(|row| row.evidence != Evidence::User) {
                let is_forcing = matches!(row.forces, Forces::Always | Forces::Conditional);
                row.forces = if is_forcing { Forces::Conditional } else { Forces::Unknown };
            }
            doubted
        })
    }

    /// Whether the facts are those of another major version than the one in use.
    pub(crate) fn is_doubted(&self) -> bool {
        self.is_doubted
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// `aws`; `google` for google-beta too; `terraform` for `terraform_data`.
    pub(crate) fn provider(&self) -> &str {
        provider_of(&self.name)
    }

    /// Nothing for a type that only the user's rows or schemas describe.
    pub(crate) fn release(&self) -> Option<&Release> {
        self.release.as_ref()
    }

    /// The release that the schema describes, or nothing when the user supplied the schema or the type.
    pub(crate) fn provider_version(&self) -> Option<&str> {
        self.release().filter(|_| self.user_schema.is_none()).map(|release| release.version.as_str())
    }

    pub(crate) fn schema(&self) -> Option<&Object> {
        self.user_schema.as_ref().or(self.own_schema.as_ref())
    }

    /// Whether a change at a dotted path without indexes replaces the resource.
    ///
    /// For a block this is about adding or removing it. A path into an attribute, such as `triggers.key`, gets the
    /// attribute's answer.
    pub(crate) fn forces(&self, path: &str) -> Forces {
        match self.force_new_row(path) {
            Some(row) => row.forces,
            None if self.covers(path) => Forces::Never,
            None => Forces::Unknown,
        }
    }

    /// The row behind `forces`, if there is one.
    pub(crate) fn force_new_row(&self, path: &str) -> Option<&ForceNew> {
        let row = |path: &str| {
            let index = self.force_new.binary_search_by(|row| row.attribute.as_str().cmp(path)).ok()?;
            Some(&self.force_new[index])
        };
        row(path).or_else(|| row(enclosing_attribute(self.schema(), path)?))
    }

    /// For a path that is `Conditional`, all the changes that force replacement. None if they are not known.
    pub(crate) fn conditions(&self, path: &str) -> impl Iterator<Item = &ForceWhen> {
        self.conditions.iter().filter(move |row| row.attribute == path && self.forces(path) == Forces::Conditional)
    }

    /// What the provider was seen to plan for an attribute, in the major version in use.
    pub(crate) fn observed(&self, path: &str) -> Option<&Observed> {
        Some(&self.own_schema.as_ref().filter(|_| !self.is_doubted)?.find(path)?.observed)
    }

    /// Whether it is written with the older plugin SDK, which takes an empty string for none. Only that lets `id` be set.
    pub(crate) fn is_legacy(&self) -> bool {
        self.schema().and_then(|schema| schema.get("id")).is_some_and(|id| id.optional && id.computed)
    }

    #[cfg(test)]
    pub(super) fn coverage(&self) -> Coverage {
        match self.complete {
            Some(_) if self.force_new.iter().all(|row| row.forces != Forces::Unknown) => Coverage::Full,
            None if self.force_new.is_empty() => Coverage::None,
            _ => Coverage::Partial,
        }
    }

    fn covers(&self, path: &str) -> bool {
        // Built-in coverage does not reach what a user's newer schema adds.
        let is_examined = |_: &Evidence| !self.unexamined.iter().any(|block| path.starts_with(block));
        let Some(evidence) = self.complete.filter(is_examined) else { return false };
        let covered = if evidence == Evidence::User { self.schema() } else { self.own_schema.as_ref() };
        covered.is_none_or(|schema| schema.find(path).is_some() || enclosing_attribute(covered, path).is_some())
    }

    /// False for a top-level argument or block in which no change forces replacement, as far as is known.
    pub(crate) fn may_force(&self, name: &str) -> bool {
        self.forcing_with_prefix(name).next().is_some()
    }

    /// The rows below a dotted path, or all if it is empty, that say `Always` or `Conditional`.
    pub(crate) fn forcing_inside(&self, path: &str) -> impl Iterator<Item = &ForceNew> {
        self.forcing_with_prefix(if path.is_empty() { String::new() } else { [path, "."].concat() })
    }

    fn forcing_with_prefix(&self, prefix: impl AsRef<str>) -> impl Iterator<Item = &ForceNew> {
        let first = self.force_new.partition_point(|row| row.attribute.as_str() < prefix.as_ref());
        let rows = self.force_new[first..].iter().take_while(move |row| row.attribute.starts_with(prefix.as_ref()));
        rows.filter(|row| matches!(row.forces, Forces::Always | Forces::Conditional))
    }

    /// This type's rows in a table, weakest first: its provider's, its own, the user's.
    pub(crate) fn rows<R: Row>(&self) -> &[R] {
        self.rows_by("type")
    }

    /// The rows that name this type in a column whose name ends in `type`.
    pub(crate) fn rows_by<R: Row>(&self, column: &'static str) -> &[R] {
        self.rows.get(column, &self.name)
    }

    /// Whether ignoring this top-level attribute has an effect even where the schema calls it only computed.
    pub(crate) fn is_effective_ignore(&self, attribute: &str) -> bool {
        self.rows::<EffectiveIgnore>().iter().any(|row| row.attribute == attribute)
    }

    /// Whether the provider takes two values of an argument for one in this way.
    pub(crate) fn equates(&self, path: &str, form: Sameness) -> bool {
        let is_for_path = |row: &Equivalent| row.argument.as_ref().is_none_or(|argument| argument == path);
        self.rows::<Equivalent>().iter().any(|row| row.form == form && is_for_path(row))
    }

    /// An argument's default as Terraform would convert it to a string: `true`, `2048`, `P224`.
    pub(crate) fn default_value(&self, path: &str) -> Option<&str> {
        let curated = self.rows::<DefaultValue>().iter().rfind(|row| row.argument == path).map(|row| &*row.value);
        curated.or_else(|| self.observed(path)?.default.as_deref().filter(|text| !text.is_empty()))
    }
}

fn evidence_of(method: Method) -> Evidence {
    if method == Method::Probe { Evidence::Probe } else { Evidence::Source }
}

fn forces_of(verdict: Verdict) -> Forces {
    match verdict {
        Verdict::Always => Forces::Always,
        Verdict::Unknown | Verdict::Unexamined => Forces::Unknown,
        _ => Forces::Conditional,
    }
}

fn conditions_of(name: &str, found: &Forcing) -> impl Iterator<Item = ForceWhen> {
    let shifts: &[Shift] = match found.verdict {
        Verdict::Decreased => &[Shift::Decreased],
        Verdict::Enabled => &[Shift::Set],
        Verdict::Disabled => &[Shift::Unset],
        Verdict::SetOrUnset => &[Shift::Set, Shift::Unset],
        _ => &[],
    };
    shifts.iter().map(move |&change| ForceWhen {
        type_name: name.to_owned(),
        attribute: found.path.clone(),
        change,
        within: None,
        from: Vec::new(),
        if_argument: None,
        if_values: Vec::new(),
        majors: Vec::new(),
        evidence: evidence_of(found.method),
    })
}

/// The start of `path` that names an attribute which the rest leads into. With no schema, that is the first step.
fn enclosing_attribute<'a>(schema: Option<&Object>, path: &'a str) -> Option<&'a str> {
    let mut starts = path.match_indices('.').map(|(dot, _)| &path[..dot]);
    let Some(schema) = schema else { return starts.next() };
    starts.map_while(|start| Some((start, schema.find(start)?))).find(|(_, member)| !member.is_block).map(|hit| hit.0)
}
