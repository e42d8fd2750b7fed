//! Random configurations, and random edits to them.

use fastrand::Rng;

use super::config::{Block, Config, Expr, FORMS, Kind, Repeat};

const INNER: [Kind; 10] = [
    Kind::Local,
    Kind::Local,
    Kind::FileData,
    Kind::Data,
    Kind::Data,
    Kind::Data,
    Kind::Null,
    Kind::RandomId,
    Kind::Pet,
    Kind::Sleep,
];

/// It refers to blocks before number `at`.
fn expr(rng: &mut Rng, at: usize, depth: usize) -> Expr {
    match rng.usize(..10) {
        0..3 if depth < 2 => Expr::Form(rng.usize(..FORMS.len()), Box::new([(); 2].map(|()| expr(rng, at, depth + 1)))),
        0..7 if at > 0 => Expr::Reference(rng.usize(..at), rng.usize(..12), rng.usize(..4)),
        7 => Expr::Own,
        _ => Expr::Literal(rng.usize(..3)),
    }
}

fn repeat(rng: &mut Rng) -> Repeat {
    let keys: Vec<_> = "abc".chars().filter(|_| rng.usize(..3) > 0).collect();
    match rng.usize(..8) {
        0 => Repeat::Count(rng.usize(..3)),
        1 => Repeat::Count(2),
        2 => Repeat::Keys(keys),
        3 => Repeat::List(keys),
        _ => Repeat::Once,
    }
}

fn block(rng: &mut Rng, kind: Kind, name: String, at: usize) -> Block {
    let is_value = matches!(kind, Kind::Variable | Kind::Local | Kind::Output);
    let mut earlier = |one_in: usize| (at > 0 && rng.usize(..one_in) == 0).then(|| rng.usize(..at));
    let (trigger, depends_on) = (earlier(3), earlier(if kind == Kind::FileData { 1 } else { 5 }));
    Block {
        kind,
        name,
        is_deleted: false,
        moved_from: None,
        repeat: if is_value { Repeat::Once } else { repeat(rng) },
        values: [(); 2].map(|()| if kind == Kind::Variable { Expr::Literal(rng.usize(..3)) } else { expr(rng, at, 0) }),
        flag: rng.usize(..6) == 0,
        protected: rng.usize(..40) == 0,
        ignores: (rng.usize(..6) == 0).then(|| rng.usize(..6)),
        trigger: trigger.map(|target| (target, rng.usize(..48))),
        depends_on,
    }
}

pub fn config(rng: &mut Rng) -> Config {
    let mut module = |length: usize, extra: &[Kind]| {
        let kinds = [&INNER[..], extra].concat();
        let blocks = (0..length).map(|at| match at {
            0 | 1 => block(rng, Kind::Variable, format!("v{at}"), at),
            _ => {
                let kind = kinds[rng.usize(..kinds.len())];
                block(rng, kind, format!("b{at}"), at)
            }
        });
        blocks.collect::<Vec<_>>()
    };
    let (root, mut child) = (module(14, &[Kind::File, Kind::Call, Kind::Call]), module(6, &[]));
    child.extend([0, 1].map(|number| block(rng, Kind::Output, format!("o{number}"), 6)));
    // A block that an edit can add.
    let mut config = Config { root, child };
    config.root[rng.usize(2..14)].is_deleted = true;
    config
}

pub fn edit(rng: &mut Rng, config: &mut Config) {
    let blocks = if rng.usize(..4) == 0 { &mut config.child } else { &mut config.root };
    let at = rng.usize(..blocks.len());
    let fresh = block(rng, blocks[at].kind, String::new(), if blocks[at].kind == Kind::Output { 6 } else { at });
    let block = &mut blocks[at];
    let can_move = block.kind.is_resource() || block.kind == Kind::Call;
    match rng.usize(..16) {
        0 | 1 if can_move => block.is_deleted ^= true,
        2 | 3 if can_move && !block.name.ends_with("_new") => {
            block.moved_from = rng.bool().then(|| block.name.clone());
            block.name += "_new";
        }
        4..7 if can_move => block.repeat = fresh.repeat,
        7 | 8 if can_move => block.flag ^= true,
        9 if can_move => {
            (block.ignores, block.trigger, block.depends_on) = (fresh.ignores, fresh.trigger, fresh.depends_on)
        }
        10 => block.values[0] = Expr::Literal(rng.usize(3..6)),
        which => block.values[which % 2] = fresh.values[0].clone(),
    }
}
