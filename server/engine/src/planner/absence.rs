//! Why one version lacks an object that the other has.

use super::moves::Moves;
use crate::eval::Difference;
use crate::graph::Node;
use crate::model::InstanceAddress;
use crate::values::{Evaluation, Instances};

/// Why one version has no object at a place.
pub(crate) enum Absence<'w, 'a> {
    /// The block at this depth is not declared.
    Block(usize),
    /// The block at this depth is declared, and does not surely have the key.
    Key(usize, Node<'a>, &'w Instances),
    /// A call leads to a module that is on disk in only one of the versions.
    Hidden(usize, Node<'a>),
}

impl<'a> Evaluation<'a> {
    /// The instances of each block along a place, for as long as it has the key.
    pub(crate) fn groups_along(&self, place: &InstanceAddress) -> Vec<(Node<'a>, &Instances)> {
        let (mut groups, mut module) = (Vec::new(), (!self.modules.is_empty()).then_some(0));
        for segment in &place.0 {
            let Some((at, node)) = module.and_then(|at| Some((at, self.modules[at].instance.find(&segment.address)?)))
            else {
                break;
            };
            let Some(group) = self.instances_of(at, node.decl.id) else { break };
            groups.push((node, group));
            module = group.members.get(&segment.key).copied().filter(|_| group.has_modules);
        }
        groups
    }

    /// For a place at which this version has no object, or one whose keys are unknown.
    pub(crate) fn absence(&self, place: &InstanceAddress) -> Absence<'_, 'a> {
        let groups = self.groups_along(place);
        let Some(&(node, group)) = groups.last() else { return Absence::Block(0) };
        let (depth, is_last) = (groups.len() - 1, groups.len() == place.0.len());
        if !group.members.contains_key(&place.0[depth].key) {
            Absence::Key(depth, node, group)
        } else if is_last == group.has_modules {
            Absence::Hidden(depth, node)
        } else if is_last {
            let unknown = groups.iter().enumerate().find(|(_, (_, group))| group.extent.is_some());
            unknown.map_or(Absence::Hidden(depth, node), |(depth, &(node, group))| Absence::Key(depth, node, group))
        } else {
            Absence::Block(groups.len())
        }
    }
}

impl Absence<'_, '_> {
    pub fn depth(&self) -> usize {
        let (Self::Block(depth) | Self::Key(depth, ..) | Self::Hidden(depth, _)) = *self;
        depth
    }

    /// Whether the object at `place` is really missing from that version.
    pub(super) fn certainty(&self, place: &InstanceAddress, moves: &Moves<'_>) -> Difference {
        match *self {
            Self::Key(depth, node, group)
                if moves.may_keep_call(node.decl.address(), &place.0[depth].key, &group.members) =>
            {
                Difference::Possible
            }
            Self::Block(_) | Self::Key(_, _, Instances { extent: None, .. }) => Difference::Certain,
            _ => Difference::Possible,
        }
    }
}
