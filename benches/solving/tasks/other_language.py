"""One function of a small file is wrong, in JavaScript or in Rust."""

from history.edits import replace
from solving.task import Half, Kind, Task, Tests

NODE = Tests("node --test", brief="node --test --test-reporter=spec")
CARGO = Tests("cargo test", brief="cargo test -q")

TASKS = (
    Task(
        name="js-range",
        kind=Kind.OTHER_LANGUAGE,
        half=Half.TUNING,
        goal="Fix range in range.js so that the tests pass.",
        project={
            "range.js": """
                // The whole numbers from first to last, including both.
                function range(first, last) {
                  const numbers = [];
                  for (let n = first; n <= last; n++) {
                    numbers.push(n);
                  }
                  return numbers;
                }

                module.exports = { range };
            """,
            "test/range.test.js": """
                const assert = require("node:assert");
                const test = require("node:test");
                const { range } = require("../range.js");

                test("includes both ends", () => assert.deepStrictEqual(range(2, 4), [2, 3, 4]));
                test("is empty backwards", () => assert.deepStrictEqual(range(4, 2), []));
            """,
        },
        faults=[replace("range.js", "n <= last", "n < last")],
        tests=NODE,
    ),
    Task(
        name="rust-factorial",
        kind=Kind.OTHER_LANGUAGE,
        half=Half.TUNING,
        goal="Fix factorial in src/lib.rs so that the tests pass.",
        project={
            "Cargo.toml": """
                [package]
                name = "counting"
                version = "0.1.0"
                edition = "2021"

                [workspace]
            """,
            "src/lib.rs": """
                /// The product of the numbers from 1 to `n`.
                pub fn factorial(n: u64) -> u64 {
                    let mut product = 1;
                    for factor in 1..=n {
                        product *= factor;
                    }
                    product
                }
            """,
            "tests/factorial.rs": """
                use counting::factorial;

                #[test]
                fn of_zero() {
                    assert_eq!(factorial(0), 1);
                }

                #[test]
                fn of_five() {
                    assert_eq!(factorial(5), 120);
                }
            """,
        },
        faults=[replace("src/lib.rs", "1..=n", "1..n")],
        tests=CARGO,
    ),
    Task(
        name="js-largest",
        kind=Kind.OTHER_LANGUAGE,
        half=Half.REPORTED,
        goal="Fix largest in largest.js so that the tests pass.",
        project={
            "largest.js": """
                // The largest number of a list that is not empty.
                function largest(numbers) {
                  let best = numbers[0];
                  for (const number of numbers) {
                    if (number > best) {
                      best = number;
                    }
                  }
                  return best;
                }

                module.exports = { largest };
            """,
            "test/largest.test.js": """
                const assert = require("node:assert");
                const test = require("node:test");
                const { largest } = require("../largest.js");

                test("positive numbers", () => assert.strictEqual(largest([2, 9, 4]), 9));
                test("negative numbers", () => assert.strictEqual(largest([-5, -2, -8]), -2));
            """,
        },
        faults=[replace("largest.js", "best = numbers[0]", "best = 0")],
        tests=NODE,
    ),
    Task(
        name="rust-sum-even",
        kind=Kind.OTHER_LANGUAGE,
        half=Half.REPORTED,
        goal="Fix sum_of_evens in src/lib.rs so that the tests pass.",
        project={
            "Cargo.toml": """
                [package]
                name = "sums"
                version = "0.1.0"
                edition = "2021"

                [workspace]
            """,
            "src/lib.rs": """
                /// The sum of the even numbers.
                pub fn sum_of_evens(numbers: &[i32]) -> i32 {
                    let mut sum = 0;
                    for number in numbers {
                        if number % 2 == 0 {
                            sum += number;
                        }
                    }
                    sum
                }
            """,
            "tests/evens.rs": """
                use sums::sum_of_evens;

                #[test]
                fn of_nothing() {
                    assert_eq!(sum_of_evens(&[]), 0);
                }

                #[test]
                fn of_mixed_numbers() {
                    assert_eq!(sum_of_evens(&[1, 2, 3, 4, 7]), 6);
                }
            """,
        },
        faults=[replace("src/lib.rs", "% 2 == 0", "% 2 == 1")],
        tests=CARGO,
    ),
)
