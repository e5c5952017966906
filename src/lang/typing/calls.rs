//! The rules for calls in a condition: `len`, `contains`, and the tools that a program declares.

use super::checker::{TypeChecker, TypedNode};
use super::{names, operators};
use crate::domain::expr::Node;
use crate::domain::{Effect, FileAccess, ProgramTool, Type, units};
use crate::lang::ast::{Expression, Identifier, SourceSpan};
use crate::tools;

const LEN: &str = "len";
const CONTAINS: &str = "contains";
/// What a condition can call without a declaration.
pub const FUNCTIONS: [&str; 2] = [LEN, CONTAINS];

impl TypeChecker<'_> {
    pub(super) fn call(
        &mut self,
        name: &Identifier,
        arguments: &[Expression],
        span: &SourceSpan,
    ) -> Option<TypedNode> {
        let tool = self.tools.get(name.value.as_str()).copied();
        let parameters = match (name.value.as_str(), tool) {
            (LEN, _) => 1,
            (CONTAINS, _) => 2,
            (_, Some(tool)) => tool.parameters.len(),
            (_, None) => return self.refuse_undeclared(name),
        };
        if arguments.len() != parameters {
            let wanted = units::plural(parameters, "argument");
            let message = format!("`{}` takes {wanted}", name.value);
            return self.refuse(span, message, format!("this gives {}", arguments.len()));
        }

        match tool {
            Some(tool) => self.tool_call(tool, arguments, span),
            None if name.value == LEN => self.len(&arguments[0]),
            None => self.contains(&arguments[0], &arguments[1], span),
        }
    }

    fn refuse_undeclared(&mut self, name: &Identifier) -> Option<TypedNode> {
        let callable = self.tools.keys().copied().chain(FUNCTIONS);
        let label = match names::guess(&name.value, callable, self.diagnostics) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => "declare it in the `tools` block".to_owned(),
        };
        let message = format!("`{}` is not a declared tool", name.value);
        self.refuse(&name.span, message, label)
    }

    fn len(&mut self, argument: &Expression) -> Option<TypedNode> {
        let TypedNode { id, ty } = self.check(argument)?;
        if !matches!(ty, Type::String | Type::Array(_)) {
            let label = "`len` takes a string or an array";
            return self.refuse(&argument.span, "this has no length", label);
        }
        Some(self.add(Node::Len(id), Type::Int))
    }

    fn contains(
        &mut self,
        whole: &Expression,
        part: &Expression,
        span: &SourceSpan,
    ) -> Option<TypedNode> {
        let (Some(whole), Some(part)) = (self.check(whole), self.check(part)) else {
            return None;
        };
        let can_contain = match &whole.ty {
            Type::String => part.ty == Type::String,
            Type::Array(item_type) => operators::are_comparable(item_type, &part.ty),
            _ => false,
        };
        if !can_contain {
            let message = format!("{} cannot contain {}", whole.ty, part.ty);
            let label = "give a string and a part, or an array and an item";
            return self.refuse(span, message, label);
        }
        Some(self.add(Node::Contains(whole.id, part.id), Type::Bool))
    }

    fn tool_call(
        &mut self,
        tool: &ProgramTool,
        arguments: &[Expression],
        span: &SourceSpan,
    ) -> Option<TypedNode> {
        let mut ids = Vec::new();
        for (argument, (parameter, ty)) in arguments.iter().zip(&tool.parameters) {
            ids.push(self.check_as(argument, ty, &format!("`{parameter}`")));
        }

        let name = &tool.name;
        if !fits_a_condition(tool) {
            let message = format!("`{name}` cannot be part of a condition");
            return self.refuse(span, message, what_a_condition_can_call());
        }
        let Some(returns) = &tool.returns else {
            let message = format!("`{name}` returns nothing");
            return self.refuse(span, message, "add `-> type` to its declaration");
        };
        if let Some(helper) = &tool.helper
            && helper.files == FileAccess::Write
        {
            let message = format!("what `{name}` writes is dropped when a condition calls it");
            let label = "`files read` is enough, unless the model calls it too";
            self.diagnostics.warning(span, message, label);
        }
        let ids = ids.into_iter().collect::<Option<_>>()?;
        Some(self.add(Node::Tool(name.clone(), ids), returns.clone()))
    }
}

/// What a tool of the program's own does is up to its author, whatever it is called.
fn fits_a_condition(tool: &ProgramTool) -> bool {
    tool.has_body()
        || tools::built_in(&tool.name).is_none_or(|built_in| built_in.fits_a_condition())
}

fn what_a_condition_can_call() -> String {
    let mut readers = Vec::new();
    for built_in in tools::built_ins() {
        if built_in.effect() == Effect::Reads {
            readers.push(built_in.name);
        }
    }
    let readers = readers.join(", ");
    format!("a condition can call {readers}, commands and your own tools")
}
