//! Checks a program's blocks and lowers them to a run's spec. Every error is reported in one go.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::Diagnostic;
use super::ast::{Block, Body, Expression, Name, Span, Syntax, Tool, TypeName};
use super::types::{Checker, advice_for};
use crate::domain::expr::Expr;
use crate::domain::{
    Check, LAST_OUTPUT, ModelChoice, Program, ProgramTool, Spec, Type, built_in_parameters, text,
};

/// Names that a body's own shell depends on, which an argument from the model must not replace.
const SHELL_VARIABLES: [&str; 8] = [
    "PATH",
    "IFS",
    "ENV",
    "BASH_ENV",
    "HOME",
    "PS4",
    "LD_PRELOAD",
    "LD_LIBRARY_PATH",
];

pub fn program(source: &str, blocks: &[Block]) -> (Option<Spec>, Vec<Diagnostic>) {
    let mut lowering = Lowering {
        source,
        blocks,
        diagnostics: Vec::new(),
    };
    let spec = lowering.spec();
    let mut diagnostics = lowering.diagnostics;
    diagnostics.sort_by_key(|diagnostic| (!diagnostic.is_error, diagnostic.span.start));
    (
        diagnostics
            .iter()
            .all(|diagnostic| !diagnostic.is_error)
            .then_some(spec),
        diagnostics,
    )
}

struct Lowering<'a> {
    source: &'a str,
    blocks: &'a [Block],
    diagnostics: Vec<Diagnostic>,
}

impl<'a> Lowering<'a> {
    fn error(&mut self, span: &Span, message: impl Into<String>, label: impl Into<String>) {
        self.diagnostics
            .push(Diagnostic::error(span, message, label));
    }

    fn body(&self, word: &str) -> Option<&'a Body> {
        self.blocks
            .iter()
            .find(|block| block.word.value == word)
            .map(|block| &block.body)
    }

    fn strings(&self, word: &str) -> &'a [Name] {
        if let Some(Body::Strings(strings)) = self.body(word) {
            strings
        } else {
            &[]
        }
    }

    fn text(&self, word: &str) -> Option<String> {
        self.strings(word)
            .first()
            .map(|text| text.value.trim().to_owned())
    }

    fn record(&self, word: &str) -> &'a [(Name, Expression)] {
        if let Some(Body::Record(fields)) = self.body(word) {
            fields
        } else {
            &[]
        }
    }

    fn conditions(&self, word: &str) -> &'a [Expression] {
        if let Some(Body::Conditions(conditions)) = self.body(word) {
            conditions
        } else {
            &[]
        }
    }

    fn unique<'n>(&mut self, names: impl Iterator<Item = &'n Name>, what: &str) {
        let mut seen = HashSet::new();
        for name in names.filter(|name| !seen.insert(&name.value)) {
            self.error(
                &name.span,
                format!("the {what} `{}` appears twice", name.value),
                "keep one of them",
            );
        }
    }

    fn spec(&mut self) -> Spec {
        self.unique(self.blocks.iter().map(|block| &block.word), "block");
        let start = self
            .blocks
            .first()
            .map_or(0..0, |block| block.word.span.clone());
        if self.text("task").is_none() {
            self.error(
                &start,
                "the program has no `task`",
                "add `task { \"what to do\" }`",
            );
        }
        if self.conditions("until").is_empty() && self.strings("verify").is_empty() {
            self.error(
                &start,
                "nothing says when the program is done",
                "add `until { ... }` or `verify { \"command\" }`",
            );
        }
        for empty in self
            .strings("task")
            .iter()
            .chain(self.strings("verify"))
            .filter(|text| text.value.trim().is_empty())
        {
            self.error(
                &empty.span,
                "this string is empty",
                "write the task or the command here",
            );
        }
        if let Some((model, Err(error))) = self
            .strings("model")
            .first()
            .map(|model| (model, ModelChoice::parse(&model.value)))
        {
            let error = error.to_string();
            let (message, help) = error.split_once("\nhelp: ").unwrap_or((&error, ""));
            self.error(&model.span, message, help);
        }
        let mut spec = Spec {
            goal: self.text("task").unwrap_or_default(),
            model: self.text("model").unwrap_or_default(),
            gate: self
                .strings("verify")
                .iter()
                .map(|command| Check::Command(command.value.clone()))
                .collect(),
            program: Some(self.program()),
            ..Spec::default()
        };
        self.limits(&mut spec);
        spec
    }

    fn limits(&mut self, spec: &mut Spec) {
        const LIMITS: [&str; 3] = ["max_steps", "budget", "timeout"];
        self.unique(self.record("limits").iter().map(|(name, _)| name), "limit");
        for (name, value) in self.record("limits") {
            if !LIMITS.contains(&name.value.as_str()) {
                let near = text::nearest(&name.value, LIMITS)
                    .map(|near| format!("did you mean `{near}`?"));
                let label = near.unwrap_or_else(|| format!("the limits are {}", LIMITS.join(", ")));
                self.error(
                    &name.span,
                    format!("`{}` is not a limit", name.value),
                    label,
                );
            } else if let Some(literal) = self.literal(value) {
                let given = literal
                    .as_str()
                    .map_or_else(|| literal.to_string(), String::from);
                let condition = format!("{}:{given}", name.value);
                spec.program
                    .iter_mut()
                    .for_each(|program| program.limits.push(condition.clone()));
                if spec.limits.apply(&condition).is_err() {
                    let example = "write it like `max_steps: 25, budget: 0.50, timeout: \"30m\"`";
                    self.error(
                        &value.span,
                        format!("this is not a value for `{}`", name.value),
                        example,
                    );
                }
            }
        }
    }

    fn program(&mut self) -> Program {
        let mut fields = self.object(self.record("state"));
        fields.entry(LAST_OUTPUT).or_insert("".into());
        let state = Value::Object(fields);
        let declared: &[Tool] = if let Some(Body::Tools(tools)) = self.body("tools") {
            tools
        } else {
            &[]
        };
        self.unique(declared.iter().map(|tool| &tool.name), "tool");
        let tools: Vec<_> = declared.iter().map(|tool| self.tool(tool)).collect();
        if let Some(extra) = self.conditions("until").get(1) {
            self.error(
                &extra.span,
                "`until` holds one condition",
                "join them with `&&`",
            );
        }

        let (invariant_syntax, until_syntax) = (
            self.conditions("invariant"),
            self.conditions("until").first(),
        );
        let mut checker = Checker::new(self.source, &state, &tools, &mut self.diagnostics);
        let invariants: Vec<_> = invariant_syntax
            .iter()
            .map(|syntax| checker.condition(syntax, "an invariant"))
            .collect();
        let until = until_syntax.and_then(|syntax| checker.condition(syntax, "`until`"));
        // Trying a condition copies the fields that it reads, so a huge program goes without these warnings.
        let reads: usize = invariants
            .iter()
            .chain([&until])
            .flatten()
            .map(|condition| condition.nodes.len())
            .sum();
        let affordable = reads.saturating_mul(self.source.len()) < 50_000_000;
        if let Some((syntax, until)) = until_syntax.zip(until.as_ref()).filter(|_| affordable) {
            self.doubt(until, &state, &syntax.span);
        }
        for (syntax, invariant) in invariant_syntax
            .iter()
            .zip(&invariants)
            .filter(|_| affordable)
        {
            if let Some(Ok(broken)) = invariant
                .as_ref()
                .map(|it| it.test(&state, &[]))
                .filter(|it| it.as_ref().is_ok_and(|it| !it.holds))
            {
                self.diagnostics.push(Diagnostic::warning(
                    &syntax.span,
                    "this invariant is false from the start",
                    broken.values,
                ));
            }
        }
        let invariants = invariants.into_iter().flatten().collect();
        Program {
            state,
            tools,
            invariants,
            until,
            limits: Vec::new(),
            strategy: self.text("strategy"),
            fallback: self.text("fallback"),
        }
    }

    fn doubt(&mut self, until: &Expr, state: &Value, span: &Span) {
        if until
            .test(state, &[])
            .is_ok_and(|condition| condition.holds)
        {
            self.diagnostics.push(Diagnostic::warning(
                span,
                "`until` is true from the start",
                "so it proves no work",
            ));
        }
        if until.tools().next().is_none() && self.strings("verify").is_empty() {
            let message = "`until` reads only what the model sets, so \"done\" is self-reported";
            self.diagnostics.push(Diagnostic::warning(
                span,
                message,
                "add a `verify` block, or call a tool here",
            ));
        }
    }

    /// A field in error still gets a value, so that its uses are not reported as well.
    fn object(&mut self, fields: &[(Name, Expression)]) -> Map<String, Value> {
        self.unique(fields.iter().map(|(name, _)| name), "field");
        fields
            .iter()
            .map(|(name, value)| {
                (
                    name.value.clone(),
                    self.literal(value).unwrap_or(false.into()),
                )
            })
            .collect()
    }

    fn literal(&mut self, expression: &Expression) -> Option<Value> {
        let (message, label) = match &expression.value {
            Syntax::Literal(value) => return Some(value.clone()),
            Syntax::Object(fields) => return Some(Value::Object(self.object(fields))),
            Syntax::Array(items) => {
                let items: Vec<_> = items.iter().map(|item| self.literal(item)).collect();
                let array: Value = items.into_iter().collect::<Option<_>>()?;
                match Type::of(&array).accept(&array) {
                    Some(array) => return Some(array),
                    None => (
                        "the items of this array differ in type".into(),
                        "give them all one type".into(),
                    ),
                }
            }
            Syntax::Name(name) => (
                format!("`{name}` is not a value"),
                advice_for(name, &Value::Null),
            ),
            _ => (
                "only a literal can stand here".into(),
                "write a string, number, bool, array or object".into(),
            ),
        };
        self.error(&expression.span, message, label);
        None
    }

    fn tool(&mut self, tool: &Tool) -> ProgramTool {
        let Name { value: name, span } = &tool.name;
        match (built_in_parameters(name), &tool.body) {
            _ if ["set_state", "len", "contains"].contains(&&**name) => {
                self.error(
                    span,
                    format!("`{name}` is always there, and cannot be declared"),
                    "choose another name",
                );
            }
            _ if !name.is_ascii() || name.len() > 64 => {
                self.error(
                    span,
                    "models do not accept this name for a tool",
                    "use at most 64 ASCII letters, digits or `_`",
                );
            }
            (Some((names, required)), None)
                if !(required..=names.len()).contains(&tool.parameters.len()) =>
            {
                self.error(
                    span,
                    format!("the built-in `{name}` takes other parameters"),
                    format!("it takes {}", names.join(", ")),
                );
            }
            (None, None) => {
                let label =
                    "give it a body, like `{ shell \"...\" }`, or supply it through the library";
                self.diagnostics.push(Diagnostic::warning(
                    span,
                    format!("`{name}` is not built in and has no body"),
                    label,
                ));
            }
            _ => {}
        }
        for (name, _) in tool
            .parameters
            .iter()
            .filter(|(name, _)| SHELL_VARIABLES.contains(&&*name.value))
        {
            self.error(
                &name.span,
                format!("`{}` would replace the shell's own variable", name.value),
                "choose another name",
            );
        }
        ProgramTool {
            name: name.clone(),
            description: tool.description.clone(),
            parameters: self.parameters(&tool.parameters),
            returns: tool.returns.as_ref().map(|ty| self.resolve(ty)),
            body: tool.body.clone(),
        }
    }

    fn parameters(&mut self, parameters: &[(Name, TypeName)]) -> Vec<(String, Type)> {
        self.unique(parameters.iter().map(|(name, _)| name), "name");
        parameters
            .iter()
            .map(|(name, ty)| (name.value.clone(), self.resolve(ty)))
            .collect()
    }

    fn resolve(&mut self, ty: &TypeName) -> Type {
        let name = match ty {
            TypeName::Array(item) => return Type::Array(Box::new(self.resolve(item))),
            TypeName::Object(fields) => return Type::Object(self.parameters(fields)),
            TypeName::Named(name) => name,
        };
        let meant = match name.value.to_lowercase().as_str() {
            "int" | "integer" | "i32" | "i64" => Type::Int,
            "float" | "number" | "double" | "f64" => Type::Float,
            "bool" | "boolean" => Type::Bool,
            _ => Type::String,
        };
        if meant.to_string() != name.value {
            let label = format!(
                "did you mean `{meant}`? The types are string, int, float, bool, [type] and {{ name: type }}"
            );
            self.error(&name.span, format!("`{}` is not a type", name.value), label);
        }
        meant
    }
}
