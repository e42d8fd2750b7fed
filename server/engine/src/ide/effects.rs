//! An impact seen from the other end: for each edit, what it replaces or destroys, and where.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::Deployment;
use crate::planner::{Action, Cause, Change, Impact};
use crate::rules::shared::words::listed;
use crate::syntax::Location;

/// No more deployments or instances than this are named in one place.
const MOST_NAMES: usize = 3;

/// A change, its chain back to one edit, and the deployments in which both read the same.
pub(crate) type Outcome<'a> = (&'a Change, &'a [Cause], Vec<&'a Deployment>);

/// What one edit replaces or destroys.
#[derive(Clone, Debug)]
pub(crate) struct Effect<'a> {
    /// The name of the edited argument, the header of a block, or the empty span where a deleted block was.
    pub location: &'a Location,
    /// Such as "replaces aws_db_instance.main in prod, and 3 more".
    pub label: String,
    /// The certain ones come first, and among those the nearest.
    pub changes: Vec<Outcome<'a>>,
}

impl Change {
    /// The instances that its action is about: `a.b`, `a.b[2]`, `a.b[1], [2]` or `5 instances of a.b`.
    pub fn subject(&self) -> String {
        self.name_instances(|action, certain| (action, certain) == (self.action, self.certain))
    }

    /// What follows [`Self::subject`] in a sentence. It also tells of other instances that go in another way.
    pub fn fate(&self) -> String {
        let others = self.instances.iter().map(|instance| (instance.action, instance.certain));
        let others = others.filter(|&other| other.0.is_destructive() && other != (self.action, self.certain));
        let clause = |other: (Action, bool)| {
            format!(
                ", and {} {}",
                self.name_instances(|action, certain| (action, certain) == other),
                other.0.verb(other.1)
            )
        };
        self.verb() + &String::from_iter(BTreeSet::from_iter(others).into_iter().map(clause))
    }

    fn name_instances(&self, wanted: impl Fn(Action, bool) -> bool) -> String {
        let instances = self.instances.iter().filter(|instance| wanted(instance.action, instance.certain));
        let addresses: Vec<_> = instances.map(|instance| &*instance.address).collect();
        let keys: Option<Vec<_>> = addresses.iter().map(|address| address.strip_prefix(&self.address)).collect();
        match (&addresses[..], keys) {
            _ if addresses.is_empty() || addresses.iter().any(|address| address.contains("[?]")) => {
                self.address.clone()
            }
            ([only], _) => (*only).to_owned(),
            (_, Some(keys)) if keys.len() <= MOST_NAMES => format!("{}{}", self.address, keys.join(", ")),
            (all, _) => format!("{} instances of {}", all.len(), self.address),
        }
    }
}

/// The edits behind the impacts of one or more deployments, in order of position.
pub(crate) fn effects(impacts: &[Impact]) -> Vec<Effect<'_>> {
    let mut edits = BTreeMap::<_, BTreeMap<_, Outcome<'_>>>::new();
    for Impact { changes, deployment, .. } in impacts {
        for change in changes.iter().filter(|change| change.action.is_destructive()) {
            let words = (change.subject(), change.fate(), change.create_first);
            for (chain, edit) in change.chains.iter().filter_map(|chain| Some((chain, chain.last()?))) {
                let order = (!change.certain, chain.len(), &change.address);
                let key = (order, words.clone(), Vec::from_iter(chain.iter().map(|cause| &cause.message)));
                edits
                    .entry(&edit.location)
                    .or_default()
                    .entry(key)
                    .or_insert((change, chain, Vec::new()))
                    .2
                    .push(deployment);
            }
        }
    }
    let effect = |(location, changes): (_, BTreeMap<_, _>)| {
        let mut effect = Effect { location, label: String::new(), changes: changes.into_values().collect() };
        effect.label = effect.sum_up();
        effect
    };
    edits.into_iter().map(effect).collect()
}

impl<'a> Effect<'a> {
    fn sum_up(&self) -> String {
        let first = self.changes[0].0;
        let verb = match (first.action, first.certain) {
            (Action::Destroy, true) => "destroys",
            (Action::Destroy, false) => "may destroy",
            (_, true) => "replaces",
            (_, false) => "may replace",
        };
        let words = (first.subject(), first.action, first.certain);
        let (alike, rest): (Vec<_>, Vec<_>) =
            self.changes.iter().partition(|(change, ..)| (change.subject(), change.action, change.certain) == words);
        let others = BTreeSet::from_iter(rest.iter().map(|(change, ..)| (change.certain, &change.address)));
        let sure = others.iter().filter(|(certain, _)| *certain == first.certain).count();
        let more = match (sure, others.len() - sure) {
            (0, 0) => String::new(),
            (sure, 0) => format!(", and {sure} more"),
            (0, unsure) => format!(", and maybe {unsure} more"),
            (sure, unsure) => format!(", {sure} more, and maybe another {unsure}"),
        };
        let [here, there] =
            [alike, rest].map(|outcomes| self.place(outcomes.into_iter().flat_map(|it| it.2.iter().copied())));
        let there = if there == here { "" } else { &there };
        format!("{verb} {}{here}{more}{there}", words.0).replace('`', "")
    }

    /// Such as " in `dev` and `prod`". It is empty if the edit lies in the only deployment that it reaches, and a
    /// root's name is left out if the edit reaches no other root.
    pub fn place(&self, deployments: impl IntoIterator<Item = &'a Deployment>) -> String {
        let first = self.changes[0].2[0];
        let folder = |deployment: &'a Deployment| deployment.name.rsplit_once('@').map_or(&*deployment.name, |it| it.0);
        let is_one_root =
            self.changes.iter().flat_map(|outcome| &outcome.2).all(|other| folder(other) == folder(first));
        let is_at_home = self.location.path.starts_with(&first.root)
            && (first.root.ends_with(folder(first)) || folder(first) == ".");
        let name = |deployment: &'a Deployment| match deployment.name.rsplit_once('@') {
            Some((_, environment)) if is_one_root => Some(environment),
            _ => Some(&*deployment.name).filter(|_| !(is_one_root && is_at_home)),
        };
        let names: BTreeSet<_> = deployments.into_iter().filter_map(name).filter(|name| !name.is_empty()).collect();
        if names.is_empty() { String::new() } else { format!(" in {}", listed(names, MOST_NAMES)) }
    }
}
