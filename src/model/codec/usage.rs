//! What all formats' reports of usage have in common: they can be wrong, and the budget rests on
//! them.

use serde_json::Value;

use crate::domain::Usage;
use crate::domain::json::number;

/// The counts, unless their `report` cannot be true. A count that is merely low is believed.
///
/// The output may be zero here, as that of a refusal is. The stream holds it against the reply.
pub fn if_possible(usage: Usage, report: &Value) -> Option<Usage> {
    (usage.input_tokens > 0 && !has_a_negative(report)).then_some(usage)
}

fn has_a_negative(report: &Value) -> bool {
    match report {
        Value::Object(counts) => counts.values().any(has_a_negative),
        count => count.as_f64().is_some_and(|count| count < 0.0),
    }
}

/// Reads a report in OpenAI's form, whose two APIs have their own words for input and output.
pub fn in_openai_s_form(report: &Value, input: &str, output: &str) -> Option<Usage> {
    let of_input = &report[format!("{input}_tokens_details")];
    let input_tokens = number(&report[format!("{input}_tokens")]);
    let counted = number(&report[format!("{output}_tokens")]);
    let reasoning = number(&report[format!("{output}_tokens_details")]["reasoning_tokens"])
        .max(number(&report["reasoning_tokens"]));

    // Some servers leave reasoning out of the output. It shows in the total, or by being too much.
    let by_the_total = number(&report["total_tokens"]).saturating_sub(input_tokens);
    let is_beside_it = match by_the_total {
        0 => reasoning > counted || report["reasoning_tokens"].is_number(),
        // OpenRouter only estimates the reasoning, and may get a little more than the output.
        _ => reasoning > 2 * counted,
    };
    let by_its_parts = if is_beside_it {
        counted + reasoning
    } else {
        counted
    };
    let usage = Usage {
        input_tokens,
        cached_tokens: number(&of_input["cached_tokens"]),
        cache_write_tokens: number(&of_input["cache_write_tokens"]),
        output_tokens: by_its_parts.max(by_the_total),
    };
    if_possible(usage, report)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// The output of a report that has 100 tokens in, 10 out, and these fields.
    fn output_with(more: Value) -> Option<u64> {
        let mut report = json!({"prompt_tokens": 100, "completion_tokens": 10});
        for (name, value) in more.as_object().unwrap() {
            report[name] = value.clone();
        }
        in_openai_s_form(&report, "prompt", "completion").map(|usage| usage.output_tokens)
    }

    #[test]
    fn reasoning_is_counted_once_wherever_it_is_put() {
        let details = |tokens: u64| json!({"reasoning_tokens": tokens});
        for (more, expected) in [
            (
                json!({"total_tokens": 110, "completion_tokens_details": details(4)}),
                10,
            ),
            (
                json!({"total_tokens": 114, "completion_tokens_details": details(4)}),
                14,
            ),
            (json!({"total_tokens": 610}), 510),
            (json!({"completion_tokens_details": details(500)}), 510),
            (details(4), 14),
        ] {
            assert_eq!(output_with(more.clone()), Some(expected), "{more}");
        }
    }

    #[test]
    fn a_negative_count_or_no_input_cannot_be_true_and_a_low_count_can() {
        assert_eq!(output_with(json!({"completion_tokens": -1})), None);
        assert_eq!(output_with(json!({"prompt_tokens": 0})), None);
        assert_eq!(output_with(json!({"prompt_tokens": 1})), Some(10));
        assert_eq!(output_with(json!({"completion_tokens": 7.0})), Some(7));
    }
}
