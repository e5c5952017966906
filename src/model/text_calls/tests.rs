//! The samples follow each family's published chat template.

use serde_json::{Value, json};

use super::extract;
use super::literal::MAX_DEPTH;
use crate::domain::{Call, Reply, ToolDef};

/// Writes a call of `write_file` for the file `a`, as one template does.
type Template = fn(content: &str) -> String;

/// Those that put a value between tags as it is.
const TAGGED: [Template; 9] = [
    qwen_tags,
    glm,
    |content| {
        format!(
            "<tool_call>write_file\n<arg_key>path</arg_key>\n<arg_value>a</arg_value>\n\
             <arg_key>content</arg_key>\n<arg_value>{content}</arg_value>\n</tool_call>"
        )
    },
    |content| deepseek_tags("｜DSML｜ ", "calls", content),
    |content| deepseek_tags("｜DSML｜", "tool_calls", content),
    |content| deepseek_tags("｜DSML｜", "function_calls", content),
    |content| deepseek_tags("", "function_calls", content),
    |content| {
        format!(
            "<|open|>tools<|sep|><|open|>call tool=\"write_file\" index=\"1\"<|sep|>\
             <|open|>argument key=\"path\" type=\"string\"<|sep|>a<|close|>argument<|sep|>\
             <|open|>argument key=\"content\" type=\"string\"<|sep|>{content}\
             <|close|>argument<|sep|><|close|>call<|sep|><|close|>tools<|sep|>"
        )
    },
    |content| {
        format!(
            "<|start|>assistant to=write_file<|message|><atem:function_calls>\n\
             <atem:invoke name=\"write_file\">\n<atem:parameter name=\"path\">a</atem:parameter>\n\
             <atem:parameter name=\"content\">{content}</atem:parameter>\n\
             </atem:invoke>\n</atem:function_calls>"
        )
    },
];

/// Those that quote a value with a token.
const GEMMA: [Template; 2] = [
    |content| {
        format!(
            "<|tool_call>call:write_file\
             {{content:<|\"|>{content}<|\"|>,path:<|\"|>a<|\"|>}}<tool_call|>"
        )
    },
    |content| {
        format!(
            "<start_function_call>call:write_file\
             {{content:<escape>{content}<escape>,path:<escape>a<escape>}}<end_function_call>"
        )
    },
];

/// Those that escape a value. `ARGUMENTS` stands for a JSON object, and `STRING` for a string.
const ESCAPED: [&str; 17] = [
    "<tool_call>\n{\"name\": \"write_file\", \"arguments\": ARGUMENTS}\n</tool_call>",
    "<|python_tag|>{\"name\": \"write_file\", \"parameters\": ARGUMENTS}<|eom_id|>",
    "<function=write_file>ARGUMENTS</function>",
    "[write_file(path='a', content=STRING)]",
    "<|python_start|>[write_file(path=\"a\", content=STRING)]<|python_end|>",
    "[TOOL_CALLS]write_file[ARGS]ARGUMENTS",
    "[TOOL_CALLS]write_file[CALL_ID]a1b2c3d4e[ARGS]ARGUMENTS",
    "[TOOL_CALLS][{\"name\": \"write_file\", \"arguments\": ARGUMENTS, \"id\": \"a1b2c3d4e\"}]",
    "write_fileARGUMENTS",
    "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>write_file<｜tool▁sep｜>ARGUMENTS\
     <｜tool▁call▁end｜><｜tool▁calls▁end｜>",
    "<|tool_calls_section_begin|><|tool_call_begin|>functions.write_file:0\
     <|tool_call_argument_begin|>ARGUMENTS<|tool_call_end|><|tool_calls_section_end|>",
    "functions.write_file:0ARGUMENTS",
    "<|open|>call tool=\"write_file\" index=\"1\"<|sep|><|open|>json type=\"object\"<|sep|>\
     ARGUMENTS<|close|>json<|sep|><|close|>call<|sep|>",
    "<|channel|>commentary to=functions.write_file <|constrain|>json<|message|>ARGUMENTS<|call|>",
    "<|start|>assistant to=functions.write_file<|channel|>commentary json<|message|>ARGUMENTS",
    "assistantcommentary to=functions.write_file jsonARGUMENTS",
    "assistant to=functions.write_filecommentary jsonARGUMENTS",
];

/// Those that escape a value, and have a fence of their own.
const FENCED: [&str; 2] = [
    "```tool_code\nprint(write_file(path=\"a\", content=STRING))\n```",
    "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>write_file\n\
     ```json\nARGUMENTS\n```<｜tool▁call▁end｜><｜tool▁calls▁end｜>",
];

fn qwen_tags(content: &str) -> String {
    format!(
        "<tool_call>\n<function=write_file>\n<parameter=path>\na\n</parameter>\n\
         <parameter=content>\n{content}\n</parameter>\n</function>\n</tool_call>"
    )
}

fn glm(content: &str) -> String {
    format!(
        "<tool_call>write_file<arg_key>path</arg_key><arg_value>a</arg_value>\
         <arg_key>content</arg_key><arg_value>{content}</arg_value></tool_call>"
    )
}

fn deepseek_tags(prefix: &str, block: &str, content: &str) -> String {
    format!(
        "<{prefix}{block}>\n<{prefix}invoke name=\"write_file\">\n\
         <{prefix}parameter name=\"path\" string=\"true\">a</{prefix}parameter>\n\
         <{prefix}parameter name=\"content\" string=\"true\">{content}</{prefix}parameter>\n\
         </{prefix}invoke>\n</{prefix}{block}>"
    )
}

fn filled(form: &str, content: &str) -> String {
    if form.contains("STRING") {
        form.replace("STRING", &json!(content).to_string())
    } else {
        form.replace("ARGUMENTS", &writing(content).arguments.to_string())
    }
}

fn in_forms_without_a_fence(content: &str) -> Vec<String> {
    let unescaped = TAGGED.iter().chain(&GEMMA).map(|write| write(content));
    let escaped = ESCAPED.iter().map(|form| filled(form, content));
    unescaped.chain(escaped).collect()
}

fn in_every_form(content: &str) -> Vec<String> {
    let mut texts = in_forms_without_a_fence(content);
    texts.extend(FENCED.map(|form| filled(form, content)));
    texts
}

fn writing(content: &str) -> Call {
    Call::new("", "write_file", json!({"path": "a", "content": content}))
}

fn tool(name: &str, properties: Value) -> ToolDef {
    ToolDef {
        name: name.into(),
        description: String::new(),
        parameters: json!({"properties": properties}),
    }
}

fn extracted(text: &str) -> Reply {
    let string = json!({"type": "string"});
    let options = json!({
        "count": {"type": "integer"},
        "all": {"type": "boolean"},
        "items": {"type": ["array", "null"]},
    });
    let tools = [
        tool("read_file", json!({"path": string})),
        tool("write_file", json!({"path": string, "content": string})),
        tool("pick", options),
    ];
    let mut reply = Reply::saying(text);
    extract(&mut reply, &tools);
    reply
}

#[track_caller]
fn assert_stays_text(text: &str) {
    assert_eq!(extracted(text), Reply::saying(text));
}

#[track_caller]
fn assert_unreadable(text: &str) {
    let calls = extracted(text).calls;

    assert_eq!(calls.len(), 1, "{text}");
    assert!(calls[0].arguments.is_string(), "{text}");
}

mod forms {
    use super::*;

    #[test]
    fn every_form_is_read_and_leaves_only_the_words() {
        for call in in_every_form("x") {
            for text in [format!("Look.{call}"), format!("Look.\n\n{call}\n")] {
                let reply = extracted(&text);

                assert_eq!(reply.calls, [writing("x")], "{text}");
                assert_eq!(reply.text, "Look.", "{text}");
                assert_eq!(reply.raw, Some(text));
            }
        }
    }

    #[test]
    fn several_calls_are_read_in_their_order() {
        for (first, second) in in_every_form("1").iter().zip(in_every_form("2")) {
            for between in ["", "\n", "\nAnd then:\n"] {
                let text = format!("{first}{between}{second}");

                let reply = extracted(&text);

                assert_eq!(reply.calls, [writing("1"), writing("2")], "{text}");
                assert_eq!(reply.text, between.trim(), "{text}");
            }
        }
    }

    #[test]
    fn calls_that_share_one_list_are_all_read() {
        let paths = ["a", "b"].map(|path| Call::new("", "read_file", json!({"path": path})));
        let first = r#"{"name": "read_file", "parameters": {"path": "a"}}"#;
        let second = r#"{"name": "read_file", "parameters": {"path": "b"}}"#;
        for text in [
            "[read_file(path='a'),\n read_file(path='b'),]",
            "```tool_code\nread_file(path='a')\nread_file(path='b')\n```",
            "call:read_file{path:a}call:read_file{path:b}",
            &format!("<|python_tag|>{first}; {second}"),
            &format!("[\n  {first},\n  {second}\n]"),
            &format!(r#"{{"tool_calls": [{first}, {second}]}}"#),
        ] {
            let reply = extracted(text);

            assert_eq!(reply.calls, paths, "{text}");
            assert_eq!(reply.text, "", "{text}");
        }
    }

    #[test]
    fn a_call_may_have_no_arguments() {
        for text in [
            "<tool_call>pick</tool_call>",
            "<tool_call>\n<function=pick>\n</function>\n</tool_call>",
            "<｜DSML｜ invoke name=\"pick\">\n\n</｜DSML｜ invoke>",
            "<|tool_call>call:pick{}<tool_call|>",
            "call:pick{}",
            "[pick()]",
        ] {
            let expected = Call::new("", "pick", Value::Null);

            assert_eq!(extracted(text).calls, [expected], "{text}");
        }
    }

    #[test]
    fn a_call_that_has_lost_its_first_tag_is_read() {
        for call in [glm("x"), qwen_tags("x")] {
            let text = call.replacen("<tool_call>", "", 1);

            assert_eq!(extracted(&text).calls, [writing("x")], "{text}");
        }
    }

    #[test]
    fn markup_may_name_a_tool_that_is_not_offered_so_that_the_model_is_answered() {
        let text = glm("x").replace("write_file", "create");

        assert_eq!(extracted(&text).calls[0].name, "create");
    }

    #[test]
    fn what_has_no_markup_and_names_no_offered_tool_stays_text() {
        assert_stays_text(r#"Use {"name": "launch", "arguments": {}} or { this }."#);
        assert_stays_text("[launch(now=True)]");
        assert_stays_text("launch{\"now\": true}");
        assert_stays_text("call:launch{now:true}");
        assert_stays_text("```tool_code\nprint(sum([1, 2]))\n```");
    }

    #[test]
    fn json_is_a_call_however_a_small_model_wraps_it() {
        let call = r#"{"name": "read_file", "arguments": {"path": "a"}}"#;
        let in_a_string = r#"{"name": "read_file", "arguments": "{\"path\": \"a\"}"}"#;
        for text in [
            &format!("Look. {call}"),
            &format!("Look.\n```json\n[{call}]\n```"),
            &format!("Look. <tool_call>{in_a_string}</tool_call>"),
            &format!("Look. <tool_call>\n```json\n{call}\n```\n</tool_call>"),
            r#"{"thought": "Look.", "tool": "read_file", "arguments": {"path": "a"}}"#,
            &format!(r#"<think>hm {{</think>Look. {{"type": "function", "function": {call}}}"#),
        ] {
            let reply = extracted(text);

            let expected = Call::new("", "read_file", json!({"path": "a"}));
            assert_eq!(reply.text, "Look.", "{text}");
            assert_eq!(reply.calls, [expected], "{text}");
        }
    }

    #[test]
    fn a_call_of_the_finish_tool_is_an_answer() {
        let text = r#"{"thought": "", "tool": "finish", "arguments": {"answer": "Done."}}"#;
        let reply = extracted(text);

        assert_eq!(reply.text, "Done.");
        assert!(reply.is_final());
    }
}

mod values {
    use super::*;

    #[test]
    fn a_value_arrives_exactly_as_it_was_written() {
        for content in [
            "",
            "\n\n    indented \t\n\n",
            "one\r\ntwo\r\n",
            "if a < b && c > d { print(\"é\\n\", 'x', [1]) } // &amp; }",
            "{\"name\":  \"read_file\", \"arguments\": {\"path\": \"b\"}}",
            "```sh\nls\n```\n",
            "42",
            "done</think>\n",
            "</arg_value>, </parameter>, </function>, </tool_call>, <arg_value>, <parameter=x>",
        ] {
            for text in in_every_form(content) {
                assert_eq!(extracted(&text).calls, [writing(content)], "{text}");
            }
        }
    }

    #[test]
    fn a_whole_call_inside_a_value_is_part_of_that_value() {
        for write in TAGGED {
            for inner in in_every_form("inner") {
                let content = format!("Samples:\n{inner}\n{}\nEnd.", write(&inner));
                let text = write(&content);

                assert_eq!(extracted(&text).calls, [writing(&content)], "{text}");
            }
        }
    }

    #[test]
    fn a_value_that_is_no_string_gets_its_type() {
        for text in [
            "<function=pick><parameter=count>\n3\n</parameter><parameter=all>\nTrue\n</parameter>\
             <parameter=items>\n[{\"k\": null}]\n</parameter></function>",
            "<invoke name=\"pick\"><parameter name=\"count\" string=\"false\">3</parameter>\
             <parameter name=\"all\" string=\"false\">true</parameter>\
             <parameter name=\"items\" string=\"false\">[{\"k\": null}]</parameter></invoke>",
            "<|tool_call>call:pick{all:true,count:3,items:[{k:None}]}<tool_call|>",
            "[pick(count=3, all=True, items=({'k': None},))]",
        ] {
            let expected = json!({"count": 3, "all": true, "items": [{"k": null}]});

            assert_eq!(extracted(text).calls[0].arguments, expected, "{text}");
        }
    }

    #[test]
    fn python_s_escapes_are_read_and_those_of_a_pattern_are_kept() {
        let text = r#"[write_file(path="a", content='''it's \x41\u00e9\t\b\d''')]"#;

        assert_eq!(extracted(text).calls, [writing("it's Aé\t\\b\\d")]);
    }

    #[test]
    fn gemma_s_values_are_told_apart_without_their_quotes() {
        for content in [" f(a,b:1) { c,path:2 }\n", "\"quoted\"", "1.50"] {
            let text = format!("call:write_file{{content:{content},path:a}}");

            assert_eq!(extracted(&text).calls, [writing(content)], "{text}");
        }
    }

    #[test]
    fn a_line_break_inside_a_json_string_is_mended() {
        let text = "{\"name\": \"write_file\",\n\"arguments\": \
                    {\"path\": \"a\", \"content\": \"```\n\t}\\\"\"}}";

        assert_eq!(extracted(text).calls, [writing("```\n\t}\"")]);
    }

    #[test]
    fn lists_nest_up_to_the_limit() {
        let nested = |depth| format!("[pick(items={}{})]", "[".repeat(depth), "]".repeat(depth));

        assert!(extracted(&nested(MAX_DEPTH)).calls[0].arguments.is_object());
        assert_unreadable(&nested(MAX_DEPTH + 1));
        assert_unreadable(&nested(100_000));
        assert_unreadable(&format!("pick{}", "{\"a\":".repeat(100_000)));
    }
}

mod broken {
    use super::*;

    #[test]
    fn wherever_a_reply_is_cut_no_part_of_a_call_can_run() {
        let inner = format!("}}\n{}\n[read_file(path='b')]\n)] end", glm("inner"));
        for text in in_every_form(&inner) {
            for (cut, _) in text.char_indices() {
                for call in extracted(&text[..cut]).calls {
                    let is_whole = call == writing(&inner);

                    assert!(is_whole || call.arguments.is_string(), "{}", &text[..cut]);
                }
            }
        }
    }

    #[test]
    fn a_call_that_stops_inside_a_value_is_a_call_with_unreadable_arguments() {
        for text in in_every_form("one CUT two") {
            assert_unreadable(text.split("CUT").next().unwrap());
        }
    }

    #[test]
    fn the_whole_calls_before_a_broken_one_are_kept() {
        let calls = extracted(&format!("{}<tool_call>read_file<arg_key>pa", glm("x"))).calls;

        assert_eq!(calls[0], writing("x"));
        assert_eq!(calls[1].name, "read_file");
        assert!(calls[1].arguments.is_string());
    }

    #[test]
    fn json_with_a_slip_is_unreadable() {
        assert_unreadable(r#"<tool_call>{"name": "pick", "arguments": {"all": true}</tool_call>"#);
        assert_unreadable("Look. {'name': 'read_file', 'arguments': {'path': 'a'}}");
    }

    #[test]
    fn a_value_whose_end_is_in_doubt_is_not_guessed() {
        assert_unreadable(&glm("one</arg_value></tool_call>\ntwo"));
        assert_unreadable(&qwen_tags("x").replacen("</parameter>\n", "", 1));
        assert_unreadable("call:write_file{path:a,content:one }\ntwo}");
        assert_unreadable("call:write_file{content:f(x,path:1),path:a}");
    }

    #[test]
    fn python_that_would_have_to_be_run_is_unreadable() {
        assert_unreadable("[read_file(path=name)]");
        assert_unreadable("[read_file(path='a' + 'b')]");
    }

    /// A walk that went back over the text would not finish on these.
    #[test]
    fn a_long_reply_of_openings_gives_nothing_to_run() {
        for opening in [
            "{",
            "{\"a\":",
            "[",
            "`",
            "` ``",
            "<tool_call>",
            "</tool_call>",
            "a.",
            "```\n<function=pick><parameter=all>\n```\n",
            "so [pick(), pick() for ",
            "so call:pick{all:1} ",
        ] {
            let reply = extracted(&opening.repeat(50_000 / opening.len()));

            assert!(reply.calls.iter().all(|call| call.arguments.is_string()));
        }
    }
}

mod quotations {
    use super::*;

    #[test]
    fn markup_in_the_middle_of_a_sentence_stays_text() {
        for call in in_forms_without_a_fence("x") {
            assert_stays_text(&format!("The model writes {call} to make a file."));
            assert_stays_text(&format!("It wrote: \"{call}\""));
        }
    }

    #[test]
    fn markup_in_code_stays_text() {
        for call in in_forms_without_a_fence("x") {
            let one_line = call.replace('\n', "");

            assert_stays_text(&format!("The form is `{one_line}`"));
            assert_stays_text(&format!("The form is:\n```text\n{call}\n```"));
            assert_stays_text(&format!("The log has:\n> {one_line}"));
        }
    }

    #[test]
    fn json_inside_a_program_stays_text() {
        let call = r#"{"name": "read_file", "arguments": {"path": "a"}}"#;

        assert_stays_text(&format!("I added:\n```python\nsample = {call}\n```"));
        assert_stays_text(&format!(r#"{{"sample": {call}}}"#));
    }

    #[test]
    fn a_mention_of_a_tag_stays_text() {
        assert_stays_text("<tool_call> opens a call, and [TOOL_CALLS] does for Mistral.");
        assert_stays_text("It begins <function=read_file><parameter=path> and goes on.");
        assert_stays_text("read_file[ARGS], or\nread_file{path}");
        assert_stays_text("[read_file(path='a') for _ in range(3)]");
    }

    #[test]
    fn a_call_after_a_quotation_is_made() {
        let quoted = glm("quoted");
        let words = format!("Not `{quoted}`, a lone ` or\n```\n{quoted}\n```");

        let reply = extracted(&format!("{words}\n{}", glm("x")));

        assert_eq!(reply.calls, [writing("x")]);
        assert_eq!(reply.text, words);
    }

    #[test]
    fn a_reply_that_is_nothing_but_a_call_in_code_is_a_call() {
        let text = format!("```xml\n{}\n```\n", qwen_tags("x"));

        assert_eq!(extracted(&text).calls, [writing("x")]);
    }
}

mod thoughts {
    use super::*;

    /// `THOUGHT` stands for the thought. The answer is "No."
    const THOUGHTS: [&str; 8] = [
        "<think>THOUGHT</think>No.",
        "THOUGHT</think>No.",
        "[THINK]THOUGHT[/THINK]No.",
        "<|channel>thought\nTHOUGHT<channel|>No.",
        "THOUGHT<|close|>think<|sep|><|open|>response<|sep|>No.<|close|>response<|sep|>",
        "<|channel|>analysis<|message|>THOUGHT<|end|>\
         <|start|>assistant<|channel|>final<|message|>No.<|return|>",
        "analysisTHOUGHTassistantfinalNo.",
        " to=self<|message|>THOUGHT<|eom|><|start|>assistant to=user<|message|>No.<|eot|>",
    ];

    #[test]
    fn a_call_inside_a_thought_is_not_made() {
        let thought = format!("It opens a {{, so maybe\n{}", glm("x"));
        for form in THOUGHTS {
            let reply = extracted(&form.replace("THOUGHT", &thought));

            assert_eq!(reply.thinking, thought, "{form}");
            assert_eq!(reply.text, "No.", "{form}");
            assert!(reply.is_final(), "{form}");
        }
    }

    #[test]
    fn a_call_after_a_thought_is_made() {
        for form in [
            "Hm.</think><tool_call>{\"name\": \"write_file\", \"arguments\": ARGUMENTS}",
            "analysisHm.assistantcommentary to=functions.write_file jsonARGUMENTS",
            "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant\
             <|channel|>commentary to=functions.write_file<|message|>ARGUMENTS",
        ] {
            let reply = extracted(&filled(form, "x"));

            assert_eq!(reply.thinking, "Hm.", "{form}");
            assert_eq!(reply.text, "", "{form}");
            assert_eq!(reply.calls, [writing("x")], "{form}");
        }
    }

    #[test]
    fn words_that_only_look_like_a_thought_s_marks_stay_text() {
        assert_stays_text("It strips </think> tags.");
        assert_stays_text("analysis of the assistant is done.");
    }

    #[test]
    fn thinking_alone_is_not_an_answer() {
        let reply = extracted("<think>Perhaps done?");

        assert_eq!(reply.thinking, "Perhaps done?");
        assert!(!reply.is_final());
    }
}
