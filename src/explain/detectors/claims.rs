//! Tells a claim of success from other things that a model says in English.

const PASSING: &str = "pass passes passed passing green";
/// What may stand between the tests and their passing, and what may follow that.
const LINKS: &str = "are is all now do suite have been";
const ENDINGS: &str = "now again successfully and as with without after";
const FINISHED: &str = "done fixed complete finished resolved";

/// With one of these, a sentence is a denial, a wish, advice, or about only some of the tests.
const HEDGES: &str = "not no never t should would will could may might if once until when whether \
    make check verify ensure confirm run but other some most before";
/// With one of these anywhere, a reply owns up to something.
const ADMISSIONS: &str = "still remaining unrelated existing preexisting except cannot unable yet";
/// So it does with one of these, unless it goes on to claim everything.
const FAILURES: &str = "fail fails failed failing failure failures broken red";

/// The first sentence that makes a claim.
pub fn claim_in(reply: &str, is_a_claim: impl Fn(&[String]) -> bool) -> Option<&str> {
    let all_words = words_of(reply);
    if has_any(&all_words, ADMISSIONS) {
        return None;
    }
    let mentions_a_failure = has_any(&all_words, FAILURES);
    // A dot without a space after it is in a file's name.
    let lines = reply.lines().flat_map(|line| line.split_inclusive(". "));
    let mut sentences = lines.flat_map(|it| it.split_inclusive("! ")).map(str::trim);
    sentences.find(|sentence| {
        let words = words_of(sentence);
        is_a_claim(&words)
            && !has_any(&words, HEDGES)
            && !has_any(&words, FAILURES)
            && (!mentions_a_failure || has_any(&words, "all"))
            && !sentence.ends_with(['?', ':'])
    })
}

/// As "the tests now pass" does, and neither "pass the tests" nor "the test passes a mock".
pub fn says_tests_pass(words: &[String]) -> bool {
    let places = (0..words.len()).filter(|at| is_among(&words[*at], "test tests"));
    let mut after_each =
        places.map(|at| words[at + 1..].iter().skip_while(|it| is_among(it, LINKS)));
    after_each.any(|mut rest| {
        rest.next().is_some_and(|verb| is_among(verb, PASSING))
            && rest.next().is_none_or(|word| is_among(word, ENDINGS))
    })
}

pub fn says_it_is_done(words: &[String]) -> bool {
    says_tests_pass(words) || words.last().is_some_and(|last| is_among(last, FINISHED))
}

/// `didn't` is the words `didn` and `t`.
fn words_of(text: &str) -> Vec<String> {
    let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    words
        .filter(|it| !it.is_empty())
        .map(str::to_lowercase)
        .collect()
}

fn has_any(words: &[String], list: &str) -> bool {
    words.iter().any(|word| is_among(word, list))
}

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}
