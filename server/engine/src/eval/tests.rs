use super::*;
use crate::syntax::parse_expression;

/// `opaque.x` is unknown to us alone, and `pending.x` to the plan as well.
struct Names;

impl Scope for Names {
    fn lookup(&mut self, lookup: &Lookup) -> Result<(Value, usize), Error> {
        let pending = if lookup.root == "pending" { Pending::Yes } else { Pending::No };
        Ok((Value::unknown(fingerprint((lookup.root, lookup.name(0))), pending), 1))
    }
}

fn value(text: &str) -> Result<Value, Error> {
    evaluate(&parse_expression(text), &mut Names)
}

/// The `real` tests hold the same table against `terraform console`.
#[test]
fn expressions_have_the_values_that_terraform_gives() {
    let wrong: Vec<_> = include_str!("expressions.txt")
        .lines()
        .filter(|line| match line.split_once(" ==> ").unwrap() {
            (expression, "error") => value(expression) != Err(Error::Invalid),
            (expression, expected) => !value(expression).is_ok_and(|got| got.is_known() && Ok(got) == value(expected)),
        })
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn unknown_values_compare_by_how_they_came_about() {
    use Difference::{Certain, None, Possible};
    for (old, new, expected) in [
        ("nosuch(opaque.a, 1)", "nosuch( opaque.a,1 )", None),
        ("nosuch(opaque.a, 1)", "nosuch(opaque.a, 2)", Possible),
        ("timestamp()", "timestamp()", None),
        (r#""${opaque.a}-db""#, r#"format("%s-%s", opaque.a, "db")"#, None),
        (r#""${opaque.a}-db""#, r#""${opaque.a}-store""#, Certain),
        (r#""${opaque.a}-db""#, r#""${opaque.b}-db""#, Possible),
        (r#""${opaque.a}-${opaque.b}""#, r#""${opaque.b}-${opaque.a}""#, Possible),
        ("[for x in opaque.a : x.id]", "[for y in opaque.a : y.id]", None),
        ("[for x in opaque.a : x.id]", "[for x in opaque.a : x.arn]", Possible),
        ("[for x in opaque.a : x if x.on]", "[for x in opaque.a : x if !x.on]", Possible),
        ("{ a = { x = 1, y = 1 } }[opaque.k].x", "{ a = { x = 1, y = 2 } }[opaque.k].x", None),
        ("opaque.c ? 1 : 2", "opaque.c ? 1 : 3", Possible),
        ("opaque.c ? 1 : 2", "opaque.c ? 3 : 4", Certain),
        ("merge(opaque.m, { a = 1 }).a", "1", None),
        ("merge({ a = 1 }, opaque.m).a", "merge({ a = 2 }, opaque.m).a", Possible),
        ("merge({ a = 1, b = 1 }, opaque.m).a", "merge({ a = 1, b = 2, c = 2 }, opaque.m).a", None),
        ("merge({ b = 1 }, opaque.m).a", "opaque.m.a", None),
        (r#"lookup(merge(opaque.m, { b = 1 }), "a", 0)"#, r#"lookup(merge(opaque.m, { c = 1 }), "a", 0)"#, None),
        (r#"lookup(merge(opaque.m, { b = 1 }), "a", 0)"#, r#"lookup(merge(opaque.m, { a = 1 }), "a", 0)"#, Possible),
        ("merge({ a = 1 }, opaque.c ? { b = 1 } : {}).a", "1", None),
        (
            "merge(opaque.m, { k = { a = 1, b = 1 } })[opaque.k].a",
            "merge(opaque.m, { k = { a = 1, b = 2 } })[opaque.k].a",
            None,
        ),
        ("merge(opaque.m, { k = { a = 1 } })[opaque.k].a", "merge(opaque.m, { k = { a = 2 } })[opaque.k].a", Possible),
        (
            "flatten([for x in opaque.a : [{ a = x, b = 1 }]])[*].a",
            "flatten([for x in opaque.a : [{ a = x, b = 2 }]])[*].a",
            None,
        ),
        (
            "flatten([for x in opaque.a : [{ b = 1 }]])[*].b",
            "flatten([for x in opaque.a : [{ b = 2 }]])[*].b",
            Possible,
        ),
        ("flatten([for x in opaque.a : [1, 2]])", "flatten([for x in opaque.a : [2, 1]])", Possible),
        (
            "keys(merge([for x in opaque.a : { (x) = 1 }]...))",
            "keys(merge([for x in opaque.a : { (x) = 2 }]...))",
            None,
        ),
        ("merge([for x in opaque.a : { (x) = 1 }]...)", "merge([for x in opaque.a : { (x) = 2 }]...)", Possible),
        (r#"tolist(toset([opaque.a, "b"]))[0]"#, r#""b""#, Possible),
        ("[tostring(null)]", "[null]", Possible),
        ("try(opaque.a.b, 1)", "try(opaque.a.b, 2)", Possible),
        ("try(opaque.a, 1)", "try(opaque.a, 2)", None),
        ("sha256(jsonencode([opaque.a, 1]))", "sha256(jsonencode([opaque.a, 2]))", Certain),
        ("upper(pending.a)", "upper(pending.a)", Certain),
        ("opaque.c ? pending.a : 1", "opaque.c ? pending.a : 1", Possible),
        ("alltrue([opaque.a, false, pending.a])", "false", None),
        ("false", "alltrue([pending.a, false])", Possible),
        ("alltrue([true, opaque.a])", "true", Possible),
        ("anytrue([pending.a, true])", "true", None),
        ("anytrue([opaque.a, false])", "false", Possible),
        ("length([pending.a])", "1", None),
        ("1", "lookup({ a = 1, b = pending.a }, \"a\")", Certain),
    ] {
        assert_eq!(Difference::between(&value(old).unwrap(), &value(new).unwrap()), expected, "{old} to {new}");
    }
}

#[test]
fn flags_are_constants_that_convert_to_bool() {
    let flag = |text| constant_bool(&parse_expression(text));
    assert_eq!(flag(r#""1""#), Ok(true));
    assert_eq!(flag("true ? !true : var.x"), Ok(false));
    assert_eq!(flag("!var.x"), Err(NotConstant::Reference(Span::new(1, 6))));
    assert_eq!(flag("tobool(true)"), Err(NotConstant::Call(Span::new(0, 12))));
    for text in ["1", "null", r#""True""#, "[true]"] {
        assert_eq!(flag(text), Err(NotConstant::NotBool), "{text}");
    }
}

#[test]
fn work_and_size_are_bounded() {
    let loops = "[for a in range(1000) : [for b in range(1000) : [for c in range(1000) : 0]]]";
    assert_eq!(value(loops), Err(Error::Undecided));
    let doubled = (0..60).fold(Value::string("x"), |value, _| Value::tuple(vec![value.clone(), value]));
    assert!(!doubled.is_known());
    let laughs: String = (1..40).map(|at| format!("a{at}: &a{at} [*a{0}, *a{0}]\\n", at - 1)).collect();
    assert!(!value(&format!(r#"yamldecode("a0: &a0 1\n{laughs}")"#)).unwrap().is_known());
    let searches = r#"[for i in range(1000) : regexall("(0{1,30}){1,30}1", format("%090000d", i))][0]"#;
    assert!(!value(searches).is_ok_and(|found| found.is_known()));
    assert!(value("1e9999 * 2").unwrap().is_unknown());
    assert!(value(r#"indent(1e12, "a\nb")"#).unwrap().is_unknown());
}
