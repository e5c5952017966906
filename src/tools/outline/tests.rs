use super::*;

/// Each part as its role, its name and its lines from 1, with its members in brackets.
fn sketch(path: &str, text: &str) -> String {
    fn sketch_of(parts: &[Part]) -> String {
        let sketches = parts.iter().map(|part| {
            let lines = part.with_lead();
            let (first, last) = (lines.start + 1, lines.end);
            let own = format!("{:?} {} {first}-{last}", part.role, part.name);
            match part.role {
                Role::Class => format!("{own} [{}]", sketch_of(&part.members)),
                _ => own,
            }
        });
        sketches.collect::<Vec<_>>().join(", ")
    }
    sketch_of(&Outline::of(text, Syntax::of(path).unwrap()).parts)
}

#[test]
fn python_has_its_decorators_and_wrapped_headings() {
    let text = "\
from a.b import c
LIMIT: int = 3

@cache(
    size=1,
)
def f(
    a,
):
    return a

class A(B):
    x = 1

    async def g(self):
        pass
";

    assert_eq!(
        sketch("a.py", text),
        "Import a.b 1-1, Value LIMIT 2-2, Function f 4-10, \
         Class A 12-16 [Value x 13-13, Function g 15-16]"
    );
}

#[test]
fn neither_a_string_nor_a_comment_at_the_margin_ends_a_function() {
    let text =
        "def f():\n    a = '''\ndef g():\n'''\n# off\n    return a\n# About h.\ndef h(): pass\n";

    assert_eq!(sketch("a.py", text), "Function f 1-6, Function h 7-8");
}

#[test]
fn a_bracket_that_is_never_closed_swallows_nothing() {
    let text = "function f() {\n  if (a) {\n}\n\nfunction g() {}\n";

    assert_eq!(sketch("a.js", text), "Function f 1-3, Function g 5-5");
}

#[test]
fn javascript_has_many_ways_to_define_a_function() {
    let text = "const { a } = require('./a');\nimport {\n  b,\n} from \"b\";\n\
                export const f = (x) => x;\nexports.g = function () {};\n\
                class A {\n  static async h(x) {\n  }\n  #i() {\n  }\n}\n\
                if (a) {\n}\nmodule.exports = { f };\n";

    assert_eq!(
        sketch("a.js", text),
        "Import ./a 1-1, Import b 2-4, Function f 5-5, Function exports.g 6-6, \
         Class A 7-12 [Function h 8-9, Function #i 10-11], Statement if (a) { 13-14, \
         Value module.exports 15-15"
    );
}

#[test]
fn rust_tells_a_type_from_its_impls_and_a_lifetime_from_a_quote() {
    let text = r#"use a::b::{C, D};
const S: &'static str = "
fn no() {}
";
#[derive(Debug)]
pub struct A;
impl A {
    /// Doc.
    pub const fn f<T>()
    where
        T: X,
    {
    }
}
impl B for A {}
"#;

    assert_eq!(
        sketch("a.rs", text),
        "Import a::b 1-1, Value S 2-4, Type A 5-6, Class impl A 7-14 [Function f 8-13], \
         Class impl B for A 15-15 []"
    );
}

#[test]
fn go_java_and_ruby_are_read_too() {
    let go = "func (s *Stack) Pop() int {\n}\nfunc New() {\n}\n";
    let java =
        "public class A {\n    @Override\n    public List<String> f(int a)\n    {\n    }\n}\n";
    let ruby = "class A\n  def empty?\n    true\n  end\nend\n";

    assert_eq!(
        sketch("a.go", go),
        "Function Stack.Pop 1-2, Function New 3-4"
    );
    assert_eq!(sketch("A.java", java), "Class A 1-6 [Function f 2-5]");
    assert_eq!(sketch("a.rb", ruby), "Class A 1-5 [Function empty? 2-4]");
}
