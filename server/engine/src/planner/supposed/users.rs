//! Which resources hold or scale another, anywhere in a root module.

use rustc_hash::FxHashMap;

use super::forcing::written_arguments;
use super::trace::Tracer;
use crate::graph::{Graph, Node, Use, Uses};
use crate::model::Kind;
use crate::providers::hazards::lies_in;

fn find(graph: &Graph) -> Uses {
    let (tracer, mut uses, mut by_module) = (Tracer::of_reads(), Uses::default(), FxHashMap::default());
    for instance in graph.instances() {
        let arguments = by_module.entry(std::ptr::from_ref(instance.module)).or_insert_with(|| {
            let mut arguments = Vec::new();
            for decl in instance.module.decls_of(Kind::Resource) {
                let Some(facts) = instance.node(decl).facts().resource else { continue };
                let holding = facts.holds().iter().map(|row| &row.user_argument);
                let mut paths: Vec<_> = holding.chain(facts.scales().iter().map(|row| &row.target_argument)).collect();
                paths.sort();
                paths.dedup();
                arguments.extend(paths.into_iter().flat_map(|path| written_arguments(decl, path)).map(|at| (decl, at)));
            }
            arguments
        });
        for (decl, written) in arguments {
            let user = instance.node(*decl);
            for (used, sure) in tracer.written(user, written).reads {
                let (path, location) = (written.path.clone(), written.attr.location());
                uses.entry(used).or_default().push(Use { user: user.vertex(), path, location, sure });
            }
        }
    }
    for users in uses.values_mut().filter(|users| users.len() > 1) {
        users.sort_by_cached_key(|found| graph.node(found.user).map(|user| user.to_string()));
    }
    uses
}

impl<'a> Node<'a> {
    /// The resources into whose holding or scaling arguments this one flows.
    pub fn users(self) -> impl Iterator<Item = (Self, &'a Use)> {
        let graph = self.instance.graph;
        let uses = graph.uses.users.get_or_init(|| find(graph)).get(&self.vertex());
        uses.into_iter().flatten().filter_map(|found| Some((graph.node(found.user)?, found)))
    }
}

impl Use {
    /// Whether it is at a dotted path, or inside it.
    pub fn is_at(&self, path: &str) -> bool {
        lies_in(&self.path, path)
    }
}
