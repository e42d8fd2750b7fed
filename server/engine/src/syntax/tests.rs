use std::path::Path;
use std::sync::Arc;

use hcl_edit::Span as _;
use hcl_edit::structure::{Body, Structure};

use super::expr::{ExprKind, Part};
use super::lower::parse;
use super::plain::plain;
use super::summary::Strings;
use super::{Item, SourceFile, spelling};

fn file(text: &str) -> SourceFile {
    SourceFile::new(Path::new("/main.tf"), text.to_owned())
}

fn problems(file: &SourceFile) -> Vec<String> {
    file.problems().map(|(span, problem)| format!("{}: {problem}", &file.text()[span.range()])).collect()
}

/// `block(argument[references] nested(…))`
fn outline(item: Item<'_>) -> String {
    match item {
        Item::Attr(attr) => {
            format!(
                "{}[{}]",
                attr.name(),
                attr.references().map(|found| found.to_string()).collect::<Vec<_>>().join(" ")
            )
        }
        Item::Block(block) => format!("{}({})", block.name(), block.items().map(outline).collect::<Vec<_>>().join(" ")),
    }
}

fn outlines(file: &SourceFile) -> String {
    file.items().map(outline).collect::<Vec<_>>().join(" ")
}

#[test]
fn references_are_found_where_they_count() {
    for (value, references) in [
        (r#""${a.b} $${c.d} %%{e.f} g.h""#, "a.b"),
        ("[for a, b in a.list : b.x if c.y]", "a.list c.y"),
        (r#""%{ for a in a.all }${a.x}%{ endfor }${a.after}""#, "a.all a.after"),
        ("{ key = a.b, (c.d) = 1, \"e\" : f(g.h...) }", "a.b c.d g.h"),
        (r#"a.b[0]["k"].0.c[d.e].f"#, r#"a.b[0]["k"][0].c d.e"#),
        ("a.b[*].c == (d.e).f ? null : provider::p::f(true)", "a.b d.e"),
        ("[größe\n  . ü /* c */ . id]", "größe.ü.id"),
        ("<<-EOT\n  EOT\"\n  ${a.b} # c.d\n  EOT", "a.b"),
    ] {
        let file = file(&format!("x = {value}\n"));
        assert_eq!((outlines(&file), problems(&file)), (format!("x[{references}]"), vec![]), "{value}");
    }
}

#[test]
fn a_fault_costs_only_its_piece() {
    for (broken, kept, problem) in [
        ("x = [a.b,", "x[a.b]", "expected `,` or `]`"),
        ("x = f(a.b", "x[a.b]", "expected `,` or `)`"),
        ("x = \"${a.b}", "x[a.b]", "this string is never closed"),
        ("x =", "x[]", "expected a value"),
        ("x = a.b &&", "x[a.b]", "expected a value"),
        (r#"x = "${split(\",\", a.b)}""#, "x[a.b]", "Terraform 0.11"),
        ("\"x\" = a.b", "x[a.b]", "Terraform 0.11"),
        ("x = a.b,", "x[a.b]", "Terraform 0.11"),
        ("x = \"\\d${a.b}\"", "x[a.b]", "no escape sequence"),
        ("x = 1.2.3", "x[]", "not a number"),
        ("x {\n    y = a.b", "x(y[a.b])", "this block is never closed"),
        ("x { y { z = a.b } }", "x(y(z[a.b]))", "fits on one line"),
        ("x = 1\n  x = a.b", "x[] x[a.b]", "already set"),
    ] {
        let file =
            file(&format!("resource \"a\" \"b\" {{\n  {broken}\n  next = c.d\n}}\n\nlocals {{\n  last = e.f\n}}\n"));
        assert_eq!(outlines(&file), format!("resource({kept} next[c.d]) locals(last[e.f])"), "{broken}");
        assert!(matches!(&problems(&file)[..], [only] if only.contains(problem)), "{broken}: {:?}", problems(&file));
    }
}

#[test]
fn an_unclosed_block_or_heredoc_ends_at_the_next_header() {
    for broken in ["x = a.b\n", "x = <<EOT\n${a.b}\n}\n"] {
        let file = file(&format!("module \"m\" {{\n  {broken}\nvariable \"v\" {{\n  y = c.d\n}}\n"));
        assert_eq!(outlines(&file), "module(x[a.b]) variable(y[c.d])");
        assert!(problems(&file)[0].contains("never closed"));
    }
}

#[test]
fn valid_text_that_hcl_edit_cannot_take_keeps_its_references() {
    let deep = format!("{}a.b{}", "[".repeat(100_000), "]".repeat(100_000));
    let slow = format!("{}{{ k = a.b, k = 1 }}{}", "1 + 1 + { a = ".repeat(40), " }".repeat(40));
    for value in [deep, slow] {
        let file = file(&format!("x = {value}\n"));
        assert_eq!((outlines(&file).as_str(), problems(&file)), ("x[a.b]", vec![]));
        assert_eq!(file.items().next().unwrap().attr().unwrap().expr().kind, ExprKind::Unparsed);
    }
}

#[test]
fn a_block_over_the_limit_keeps_its_address() {
    let file = file(&format!("resource \"a\" \"b\" {{\n{}}}\nlocals {{\n  x = a.b\n}}\n", "  c {}\n".repeat(200_000)));
    assert_eq!(outlines(&file), "resource() locals(x[a.b])");
    assert_eq!(problems(&file), ["resource: this block is over the limit of 1 MiB and was not checked"]);
}

#[test]
fn bytes_that_are_not_utf8_fail_only_outside_comments() {
    let read = |bytes: &[u8]| SourceFile::from_bytes(Path::new("/main.tf"), bytes.to_vec());
    let (comment, string) = (read(b"# caf\xe9\nx = a.b\n"), read(b"x = \"caf\xe9\"\n"));
    assert_eq!((outlines(&comment).as_str(), comment.is_complete(), comment.is_exact()), ("x[a.b]", true, false));
    assert!(problems(&string)[0].contains("this file is not UTF-8") && !string.is_complete());
}

#[test]
fn values_have_true_spans_and_content_under_crlf() {
    let file = file("x = [for\r\n  n in a.b : n]\r\ny = [\r\n  1,\r\n  é,\r\n]\r\nz = <<-E\r\n  a ${~ b}\r\n  E\r\n");
    let [x, y, z] = file.items().filter_map(Item::attr).collect::<Vec<_>>()[..] else { panic!() };
    assert!(matches!(x.expr().kind, ExprKind::For(_)));
    assert_eq!(y.text_of(&y.expr().elements().unwrap()[1]), "é");
    assert!(matches!(&z.expr().kind, ExprKind::Template(parts) if parts[0] == Part::Literal("a".into())));
}

#[test]
fn layout_changes_no_value() {
    let spelt = |value: &str| {
        let file = file(&format!("x = {value}\n"));
        let attr = file.items().next().and_then(Item::attr).unwrap();
        attr.expr().walk(&mut |part| assert_ne!(part.kind, ExprKind::Unparsed, "{value}"));
        spelling(attr, attr.expr())
    };
    for value in [
        "{ for k , v in a . b [ 0 ] : k == 1 ? - 2 : ! c => v + 1 * 2 ... if d || e }",
        "[ for v in a ? b : {k=1,k=2} : v [ * ] . c . 0 if {k:1}[v] ]",
        "( p :: q :: f ( 1 ... ) . * . a )",
        "\"${ a && b }%{ if a || b }#%{ else }//%{ endif }%{ for v in a ? b : c }/*%{ endfor }\"",
    ] {
        for gap in ["\n", "\r\n", "\t", " # é \r \"\n", "/* { */"] {
            assert_eq!(spelt(&value.replace(' ', gap)), spelt(value), "{value} with {gap:?}");
        }
    }
    for (value, plain) in [
        (
            "{\n  a = f(x) ? 1 : null # c\r\n  (k) = 2// c\n  for = <<E\nE\n}",
            r#"{ a = f(x) ? 1 : null, (k) = 2, "for" = "" }"#,
        ),
        ("<<E\nE\"\nEE\n  E  ", r#""E\"\nEE\n""#),
        ("<<-E\n    a\n\n      \n     ${b} $${c}\n  E", r#""a\n\n      \n ${b} $${c}\n""#),
        ("<<-E\n  a\n%{ if b ~}\n  c\n%{~ endif }\n  E", r#""  a\n%{ if b }  c%{ endif }\n""#),
    ] {
        assert_eq!(spelt(value), spelt(plain), "{value}");
    }
    spelt(&format!("{{{}}}", (0..40_000).map(|key| format!("k{key} = 1\n")).collect::<String>()));
}

#[test]
fn json_gives_the_same_outline_with_true_spans() {
    let text = r#"{"resource": {"t": {"n": {"//": "${x.y}", "input": {"k": "é \"\u00e9\ud83d\ude00\n${a.b}"}, "depends_on": ["c.d"],
        "lifecycle": [{"prevent_destroy": "${e.f}"}]}}}}"#;
    let file = SourceFile::new(Path::new("/main.tf.json"), text.to_owned());
    assert_eq!(outlines(&file), "resource(input[a.b] depends_on[c.d] lifecycle(prevent_destroy[]))");
    file.items().next().unwrap().each_reference(&mut |found| assert_eq!(text[found.span.range()], found.to_string()));
    assert_eq!(problems(&SourceFile::new(file.path(), "{\"a\": [1,]}".into())), ["]: expected a JSON value"]);
}

#[test]
fn files_beside_the_configuration_have_top_level_arguments() {
    let large = format!("a = \"{}\"\nb = 1\n", "x".repeat(2 << 20));
    let terragrunt = r#"{"include": {"path": "x"}, "dependency": {"db": {"config_path": "${a.b}"}},
        "terraform": {"source": "${c.d}", "extra_arguments": {"e": {"commands": []}}}, "inputs": {"k": "${e.f}"}}"#;
    for (name, text, outline, faults) in [
        ("a.tfvars.json", r#"{"//": 1, "locals": {"k": "${a.b}"}, "b": 1}"#, "locals[] b[]", &[][..]),
        ("a.tfvars.json", r#"{"a": 1, "a": 2}"#, "a[] a[]", &["\"a\": `a` is already set here; keep one of the two"]),
        ("a.tftest.json", r#"{"run": {"r": {"expect_failures": ["a.b"]}}}"#, "run(expect_failures[a.b])", &[]),
        ("a.tfvars.json", "[]", "", &["[]: expected a JSON object"]),
        ("a.tfvars", "a = 1\na = 2", "a[] a[]", &["a: `a` is already set here; keep one of the two"]),
        ("a.tfvars", &large, "a[] b[]", &[]),
        ("a.tfbackend", "key = \"k\"\nassume_role {\n}\n", "key[] assume_role()", &[]),
        ("root.hcl", "include {\n  path = f()\n}\ninputs = { a = b.c }\n", "include(path[]) inputs[b.c]", &[]),
        (
            "terragrunt.hcl.json",
            terragrunt,
            "include(path[]) dependency(config_path[a.b]) terraform(source[c.d] extra_arguments(commands[])) inputs[e.f]",
            &[],
        ),
    ] {
        let file = SourceFile::new(Path::new(name), text.to_owned());
        assert_eq!(outlines(&file), outline);
        assert_eq!(problems(&file), faults, "{outline}");
    }
}

fn value(rng: &mut fastrand::Rng, depth: u32) -> String {
    let leaves = ["1", "a.b", "\"}\"", "\"é$${\"", "true", "x.0.y", "a.b[*].c", "\"\\\"#\""];
    let forms = [
        "[@, @]",
        "f(@)",
        "{\n k = @ # }\n}",
        "\"${@}\"",
        "(@ ? @ : @)",
        "[for v in @ : @]",
        "(\n@ /* ] */\n)",
        "g(<<E\n} ${@}\nlocals {\nE\n)",
    ];
    if depth == 0 || rng.bool() {
        return rng.choice(leaves).unwrap().to_owned();
    }
    rng.choice(forms)
        .unwrap()
        .chars()
        .map(|char| if char == '@' { value(rng, depth - 1) } else { char.into() })
        .collect()
}

fn body(rng: &mut fastrand::Rng, depth: u32) -> String {
    let item = |number: u32| match rng.u8(..5) {
        0 if depth > 0 => format!("  inner {{\n{}  }}\n", body(rng, depth - 1)),
        1 => format!("  line {{ a{number} = 1 }} // {{\n"),
        _ => format!("  a{number} = {}\n", value(rng, 3)),
    };
    (0..3).map(item).collect()
}

fn valid_text(rng: &mut fastrand::Rng) -> String {
    let headers = ["resource \"t\" \"n\"", "locals", "module m", "# c {\nvariable \"é\""];
    (0..rng.u8(1..6)).map(|_| format!("{} {{\n{}}}\n", rng.choice(headers).unwrap(), body(rng, 2))).collect()
}

fn assert_same<'a>(ours: impl Iterator<Item = Item<'a>>, theirs: &Body) {
    let ours: Vec<_> = ours.collect();
    assert_eq!(ours.len(), theirs.len());
    for pair in ours.into_iter().zip(theirs.iter()) {
        match pair {
            (Item::Attr(ours), Structure::Attribute(theirs)) => {
                assert_eq!((ours.name(), Some(ours.value_span().range())), (theirs.key.as_str(), theirs.value.span()));
                assert_ne!(ours.expr().kind, ExprKind::Unparsed);
            }
            (Item::Block(ours), Structure::Block(theirs)) => {
                assert_eq!((ours.name(), Some(ours.span().range())), (theirs.ident.as_str(), theirs.span()));
                assert_same(ours.items(), &theirs.body);
            }
            _ => panic!("a block was taken for an argument, or the reverse"),
        }
    }
}

#[test]
fn on_valid_text_the_split_equals_a_whole_file_parse() {
    for seed in 0..300 {
        let text = valid_text(&mut fastrand::Rng::with_seed(seed));
        let file = file(&text);
        assert_eq!(problems(&file), [""; 0], "{text}");
        assert_same(file.items(), &hcl_edit::parser::parse_body(&text).unwrap());
    }
}

#[test]
fn what_is_read_without_hcl_edit_equals_what_it_reads() {
    let pieces = [
        "",
        " ",
        "\n",
        "\r\n",
        ",",
        ".",
        "...",
        ":",
        "=",
        "==",
        "-",
        "$",
        "%",
        "~",
        "\\",
        "\"",
        "(",
        "[",
        "]",
        "{",
        "}",
        ".é",
        "[0]",
        "[*]",
        "[v]",
        ".0",
        "e3",
        "null",
        "for ",
        "::f",
        " + 1",
        "/**/",
        "${v}",
        "\"k\": 1,",
        "{\"k\" : v}",
    ];
    let mut read = 0;
    for seed in 0..20_000 {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let mut text = value(rng, 3);
        for _ in 0..seed % 3 {
            text.insert_str(text.floor_char_boundary(rng.usize(..=text.len())), rng.choice(pieces).unwrap());
        }
        if let Some(kind) = plain(&text) {
            assert_eq!(Some(kind), parse(&text, Strings::Expressions, &|span| span), "{text}");
            read += 1;
        }
    }
    assert!(read > 5_000, "{read}");
}

#[test]
fn a_block_is_volatile_only_by_a_call() {
    let in_json = |value: &str| {
        let text = format!(r#"{{"resource": {{"a_b": {{"c": {{"x": {{"y": ["{value}"]}}}}}}}}}}"#);
        SourceFile::new(Path::new("/main.tf.json"), text)
    };
    for (value, expected) in [
        ("${timestamp()}", true),
        ("%{ if true }${lower(uuid /* new */ ())}%{ endif }", true),
        ("timestamp()", false),
        ("${var.uuid}${uuidv5(1, 2)}${provider::x::uuid()}", false),
    ] {
        for file in [file(&format!("a {{\n  b {{\n    x = \"{value}\" # uuid()\n  }}\n}}\n")), in_json(value)] {
            assert_eq!(file.items().any(Item::calls_volatile_function), expected, "{}", file.text());
        }
    }
}

#[test]
fn a_wrapped_reference_is_still_the_sole_one() {
    for (value, expected) in [
        ("local.a", true),
        ("\"${ local.a }\"", true),
        ("( # why?\n local.a /* or [0] */\n)", true),
        ("local.a ? 1 : 0", false),
        ("[local.a]", false),
        ("local.a + local.b", false),
    ] {
        let file = file(&format!("x = {value}\n"));
        assert_eq!(file.items().find_map(Item::attr).unwrap().sole_reference().is_some(), expected, "{value}");
    }
}

#[test]
fn any_edits_equal_a_cold_scan() {
    let pieces =
        ["", "{", "}", "\"", "\n", "\r", "/*", "*/", "<<E\n", "E\n", "[", "${", "é", "#", "=", "\nlocals {\n", "x "];
    for seed in 0..300 {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let mut current = file(&valid_text(rng));
        for _ in 0..25 {
            let mut text = current.text().to_owned();
            let start = text.floor_char_boundary(rng.usize(..=text.len()));
            text.replace_range(start..text.floor_char_boundary(start + rng.usize(..4)), rng.choice(pieces).unwrap());
            current = current.edited(text);
            assert_eq!(current.chunks(), file(current.text()).chunks(), "seed {seed}:\n{}", current.text());
            problems(&current);
        }
    }
}

#[test]
fn an_edit_scans_only_the_block_that_it_touched() {
    let before = file("a {\n  x = 1\n}\n\nb {\n  x = 1\n}\n\nc {\n  x = 1\n}\n");
    let after = before.edited(before.text().replace("b {\n", "b {\n  y = [\n"));
    let kept: Vec<_> =
        before.chunks().iter().zip(after.chunks()).map(|(old, new)| Arc::ptr_eq(&old.chunk, &new.chunk)).collect();
    assert_eq!(kept, [true, false, true]);
}

#[test]
fn a_copy_shares_its_scan_and_keeps_its_own_places() {
    let text = "a {\n  x = 1\n}\n";
    let first = SourceFile::new(Path::new("/one/main.tf"), text.into());
    let copy = SourceFile::from_bytes_like(Path::new("/two/main.tf"), text.into(), Some(&first));
    assert!(Arc::ptr_eq(&first.chunks()[0].chunk, &copy.chunks()[0].chunk));
    let [own, copied] = [&first, &copy].map(|file| file.blocks().next().unwrap());
    assert!(own.attr("x") != copied.attr("x") && Item::Block(own) != Item::Block(copied));
    assert_eq!(&*copied.header().path, Path::new("/two/main.tf"));
}
