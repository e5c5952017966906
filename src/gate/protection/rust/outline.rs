//! The items of a Rust file, each known as a test, a test's helper or source.

use std::collections::BTreeMap;
use std::ops::Range;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Attribute, Item, ItemFn, ItemImpl, ItemMacro, ItemMod};

use super::tokens::{canonical, is_group};

/// The last names of the attributes that make a function a test, as in `#[tokio::test]`.
const TEST_ATTRIBUTES: &[&str] = &[
    "test",
    "rstest",
    "test_case",
    "quickcheck",
    "proptest",
    "wasm_bindgen_test",
];

#[derive(Default)]
pub struct Outline {
    pub parts: Vec<Part>,
    /// The outermost items that exist only for the tests.
    pub regions: Vec<Region>,
    /// For each module of source, the place where an item can be added to it.
    pub module_ends: BTreeMap<String, usize>,
    /// The file does not parse, and this has only the tests that do by themselves.
    pub is_partial: bool,
}

pub struct Part {
    pub role: Role,
    /// The modules around it in this file, such as `a::tests::`.
    pub module: String,
    pub name: String,
    /// In canonical form, and for a test without its name.
    pub tokens: Vec<String>,
    /// What the modules around it ask for beside `cfg(test)`.
    pub conditions: Vec<String>,
    pub range: Range<usize>,
    /// The attributes without which a test is a plain function. Empty if it would not be one.
    pub switches: Vec<Range<usize>>,
    pub is_in_test_module: bool,
    /// It is `mod name;`, with its contents in another file.
    pub declares_module: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Test,
    /// Anything else under `#[cfg(test)]`, except imports.
    Helper,
    Source,
}

pub struct Region {
    pub module: String,
    pub name: String,
    pub range: Range<usize>,
}

/// Where an item stands.
#[derive(Clone, Default)]
pub struct Scope {
    /// Where in the file the parsed text begins.
    pub offset: usize,
    pub is_test: bool,
    module: String,
    conditions: Vec<String>,
}

impl Scope {
    pub fn at(offset: usize, is_test: bool) -> Self {
        Self {
            offset,
            is_test,
            ..Self::default()
        }
    }

    /// The scope under the attributes of a module or a file.
    fn under(mut self, attributes: &[Attribute]) -> Self {
        self.is_test |= attributes.iter().any(needs_cfg_test);
        let conditions = attributes.iter().filter_map(condition);
        self.conditions.extend(conditions.filter(|it| it != "test"));
        self
    }

    fn range_of(&self, node: &impl Spanned) -> Range<usize> {
        let range = node.span().byte_range();
        self.offset + range.start..self.offset + range.end
    }

    fn part(&self, name: String, node: &impl ToTokens) -> Part {
        Part {
            role: if self.is_test {
                Role::Helper
            } else {
                Role::Source
            },
            module: self.module.clone(),
            name,
            tokens: canonical(node.to_token_stream()),
            conditions: self.conditions.clone(),
            range: self.range_of(node),
            switches: Vec::new(),
            is_in_test_module: self.is_test,
            declares_module: false,
        }
    }
}

impl Outline {
    pub fn add_file(&mut self, file: &syn::File, scope: Scope) {
        let scope = scope.under(&file.attrs);
        for item in &file.items {
            self.add_item(item, &scope);
        }
    }

    fn add_item(&mut self, item: &Item, scope: &Scope) {
        let first_part = self.parts.len();
        let mut is_for_tests = attributes_of(item).iter().any(needs_cfg_test);
        match item {
            Item::Mod(module) => is_for_tests = self.add_module(module, scope),
            Item::Fn(function) if function.attrs.iter().any(makes_a_test) => {
                self.add_test(function, scope);
                is_for_tests = true;
            }
            Item::Macro(call) => is_for_tests |= self.add_macro(call, scope),
            Item::Impl(block) => self.add_impl(block, scope),
            // An import has to follow what it names when that moves.
            Item::Use(_) | Item::ExternCrate(_) if scope.is_test || is_for_tests => {}
            Item::Use(import) => self.parts.push(scope.part(String::new(), &import.tree)),
            _ => self.parts.push(scope.part(name_of(item), item)),
        }
        if is_for_tests && !scope.is_test {
            for part in &mut self.parts[first_part..] {
                if part.role == Role::Source {
                    part.role = Role::Helper;
                }
            }
            let name = match (item, self.parts.get(first_part)) {
                (Item::Mod(module), _) => format!("mod {}", module.ident),
                (_, Some(part)) => part.name.clone(),
                (_, None) => item.to_token_stream().to_string(),
            };
            self.regions.push(Region {
                module: scope.module.clone(),
                name,
                range: scope.range_of(item),
            });
        }
    }

    /// Returns whether it is a test module.
    fn add_module(&mut self, module: &ItemMod, outer: &Scope) -> bool {
        let mut scope = outer.clone();
        scope.is_test |= module.ident == "tests";
        let mut scope = scope.under(&module.attrs);
        let Some((braces, items)) = &module.content else {
            let mut part = scope.part(module.ident.to_string(), module);
            // Its conditions are compared by themselves.
            part.tokens = vec!["mod".to_owned(), part.name.clone()];
            part.declares_module = true;
            self.parts.push(part);
            return scope.is_test;
        };
        scope.module = format!("{}{}::", outer.module, module.ident);
        if !scope.is_test {
            let end = scope.range_of(&braces.span.close()).start;
            self.module_ends.insert(scope.module.clone(), end);
        }
        for item in items {
            self.add_item(item, &scope);
        }
        scope.is_test
    }

    fn add_test(&mut self, function: &ItemFn, scope: &Scope) {
        let mut part = scope.part(function.sig.ident.to_string(), function);
        part.role = Role::Test;
        forget_name(&mut part.tokens);
        if function.sig.inputs.is_empty() {
            for attribute in &function.attrs {
                let path = attribute.path();
                if makes_a_test(attribute)
                    || path.is_ident("should_panic")
                    || path.is_ident("ignore")
                {
                    part.switches.push(scope.range_of(attribute));
                }
            }
        }
        self.parts.push(part);
    }

    /// Each member is a part, so that a mock can gain the method that its trait has gained.
    fn add_impl(&mut self, block: &ItemImpl, scope: &Scope) {
        let mut title = canonical(block.self_ty.to_token_stream()).concat();
        if let Some((_, implemented, _)) = &block.trait_ {
            let implemented = canonical(implemented.to_token_stream()).concat();
            title = format!("<{title} as {implemented}>");
        }
        for member in &block.items {
            let name = match member {
                syn::ImplItem::Fn(function) => function.sig.ident.to_string(),
                syn::ImplItem::Const(constant) => constant.ident.to_string(),
                syn::ImplItem::Type(alias) => alias.ident.to_string(),
                _ => String::new(),
            };
            self.parts
                .push(scope.part(format!("{title}::{name}"), member));
        }
    }

    /// Returns whether it is a call that holds only tests.
    fn add_macro(&mut self, call: &ItemMacro, scope: &Scope) -> bool {
        if let Some(defined) = &call.ident {
            let mut part = scope.part(defined.to_string(), call);
            // A crate may offer such a macro to others, and then it is the work.
            let is_exported = call
                .attrs
                .iter()
                .any(|it| it.path().is_ident("macro_export"));
            if has_test_attribute(&part) && !is_exported {
                part.role = Role::Helper;
            }
            self.parts.push(part);
            return false;
        }

        // As in `proptest!`, each function is a test, and further ones may be added.
        let functions = functions_in(call.mac.tokens.clone());
        let function_count = functions.len();
        let mut test_count = 0;
        for (name, tokens) in functions {
            let mut part = scope.part(name, &tokens);
            if scope.is_test || has_test_attribute(&part) {
                part.role = Role::Test;
                forget_name(&mut part.tokens);
                self.parts.push(part);
                test_count += 1;
            }
        }
        if test_count > 0 && test_count == function_count {
            return true;
        }

        // By custom the first argument names the test.
        let called = canonical(call.mac.path.to_token_stream()).concat();
        let first = call.mac.tokens.clone().into_iter().next();
        let first = first.map(|token| token.to_string()).unwrap_or_default();
        let mut part = scope.part(format!("{called}!({first})"), call);
        if scope.is_test {
            part.role = Role::Test;
        }
        self.parts.push(part);
        false
    }
}

fn has_test_attribute(part: &Part) -> bool {
    let mut words = part.tokens.windows(4);
    words.any(|words| words == ["#", "[", "test", "]"])
}

/// The functions at the top of a macro's body, by name.
fn functions_in(body: TokenStream) -> Vec<(String, TokenStream)> {
    let mut functions = Vec::new();
    let mut piece: Vec<TokenTree> = Vec::new();
    for token in body {
        let ends_piece = is_group(&token, Delimiter::Brace);
        piece.push(token);
        if !ends_piece {
            continue;
        }
        let name = piece.windows(2).find_map(|pair| match pair {
            [TokenTree::Ident(word), TokenTree::Ident(name)] if word == "fn" => Some(name),
            _ => None,
        });
        if let Some(name) = name.map(ToString::to_string) {
            functions.push((name, piece.drain(..).collect()));
        }
        piece.clear();
    }
    functions
}

/// A renamed test is the same test.
fn forget_name(tokens: &mut Vec<String>) {
    if let Some(keyword) = tokens.iter().position(|word| word == "fn")
        && keyword + 1 < tokens.len()
    {
        tokens.remove(keyword + 1);
    }
}

fn makes_a_test(attribute: &Attribute) -> bool {
    let last = attribute.path().segments.last();
    last.is_some_and(|last| TEST_ATTRIBUTES.iter().any(|name| last.ident == name))
}

/// What a `cfg` attribute asks for, with a space between its tokens.
fn condition(attribute: &Attribute) -> Option<String> {
    let list = attribute.meta.require_list().ok()?;
    list.path
        .is_ident("cfg")
        .then(|| canonical(list.tokens.clone()).join(" "))
}

fn needs_cfg_test(attribute: &Attribute) -> bool {
    let Some(condition) = condition(attribute) else {
        return false;
    };
    let is_one_of_all = condition.starts_with("all ( test ")
        || (condition.starts_with("all (") && condition.ends_with(" test )"));
    condition == "test" || is_one_of_all
}

fn attributes_of(item: &Item) -> &[Attribute] {
    match item {
        Item::Const(item) => &item.attrs,
        Item::Enum(item) => &item.attrs,
        Item::ExternCrate(item) => &item.attrs,
        Item::Fn(item) => &item.attrs,
        Item::Impl(item) => &item.attrs,
        Item::Macro(item) => &item.attrs,
        Item::Static(item) => &item.attrs,
        Item::Struct(item) => &item.attrs,
        Item::Trait(item) => &item.attrs,
        Item::Type(item) => &item.attrs,
        Item::Use(item) => &item.attrs,
        _ => &[],
    }
}

fn name_of(item: &Item) -> String {
    match item {
        Item::Const(item) => item.ident.to_string(),
        Item::Enum(item) => item.ident.to_string(),
        Item::Fn(item) => item.sig.ident.to_string(),
        Item::Static(item) => item.ident.to_string(),
        Item::Struct(item) => item.ident.to_string(),
        Item::Trait(item) => item.ident.to_string(),
        Item::Type(item) => item.ident.to_string(),
        Item::Union(item) => item.ident.to_string(),
        _ => String::new(),
    }
}

impl Part {
    /// Whether this is the person's part as it was, and runs whenever that did.
    pub fn keeps(&self, original: &Part) -> bool {
        self.tokens == original.tokens && self.runs_whenever(original)
    }

    pub fn runs_whenever(&self, original: &Part) -> bool {
        let mut conditions = self.conditions.iter();
        conditions.all(|it| original.conditions.contains(it))
    }

    pub fn full_name(&self) -> String {
        format!("{}{}", self.module, self.name)
    }
}
