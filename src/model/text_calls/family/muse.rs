//! Muse, which follows Llama at Meta. Each message names its recipient, and a thought is a
//! message to `self`.
//!
//! ```text
//! <|start|>assistant to=read_file<|message|><atem:function_calls>
//! <atem:invoke name="read_file">
//! <atem:parameter name="path">a.py</atem:parameter>
//! </atem:invoke>
//! </atem:function_calls><|eot|>
//! ```

use super::{Family, Marks};
use crate::domain::ToolDef;
use crate::model::text_calls::cursor::Cursor;
use crate::model::text_calls::found::Found;
use crate::model::text_calls::invoke::InvokeTags;
use crate::model::text_calls::tagged;

pub const FAMILY: Family = Family {
    readers: &[read],
    wrappers: &["</atem:function_calls>", "<|eom|>"],
    thoughts: &[Marks {
        opening: "to=self<|message|>",
        closing: "<|eom|>",
    }],
    answers: &[
        Marks {
            opening: "<|start|>assistant to=user<|message|>",
            closing: "<|eot|>",
        },
        Marks {
            opening: "to=user<|message|>",
            closing: "<|eot|>",
        },
    ],
    ..Family::EMPTY
};

fn read(cursor: &mut Cursor, tools: &[ToolDef]) -> Option<Found> {
    cursor.skip("<|start|>");
    cursor.skip("assistant ");
    let _recipient = cursor.name_between("to=", "");
    cursor.skip("<|message|>");
    cursor.skip("<atem:function_calls>");
    cursor.skip_whitespace();
    tagged::read(&InvokeTags { prefix: "atem:" }, cursor, tools)
}
