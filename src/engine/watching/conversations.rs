//! Tells a watched agent's own conversation from its side calls and its sub-agents.

use std::collections::VecDeque;

use crate::domain::REQUEST_CHAINS;
use crate::model::overheard::OverheardRequest;

/// Side calls have nothing in common with the rest, so they share this chain, and take no other's.
const CHAIN_OF_SIDE_CALLS: usize = 0;

/// How an agent's side calls, as for a title or a commit message, are known.
#[derive(Clone, Copy)]
pub enum SideCalls {
    /// It always offers tools in its own conversation.
    OfferNoTools,
    /// Their system prompts begin with one of these.
    BeginWith(&'static [&'static str]),
    /// Nothing is known of it. Once it has offered tools, a call without them is taken for one.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Main,
    SubAgent,
    SideCall,
}

/// A request's place among the agent's conversations.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Seat {
    pub role: Role,
    pub conversation: u64,
    /// The journal stores it as a change to the last request of this chain.
    pub chain: usize,
}

pub struct Conversations {
    side_calls: SideCalls,
    has_offered_tools: bool,
    /// The one that was heard from longest ago comes first.
    recent: VecDeque<Seat>,
    /// What the person said last, and in which conversation.
    last_words: Option<(u64, String)>,
}

impl Conversations {
    pub fn new(side_calls: SideCalls) -> Self {
        Self {
            side_calls,
            has_offered_tools: false,
            recent: VecDeque::new(),
            last_words: None,
        }
    }

    /// Where the client does not say, a conversation that begins while a call of a sub-agent is
    /// awaited is that sub-agent's.
    pub fn seat(&mut self, request: &OverheardRequest, awaits_a_sub_agent: bool) -> Seat {
        let conversation = request.conversation;
        let offers_tools = request.offers_tools();
        self.has_offered_tools |= offers_tools;
        let seat = |role, chain| Seat {
            role,
            conversation,
            chain,
        };
        if self.is_a_side_call(request, offers_tools) {
            return seat(Role::SideCall, CHAIN_OF_SIDE_CALLS);
        }
        let mut recent = self.recent.iter();
        let known = recent.position(|it| it.conversation == conversation);
        let seat = match known.and_then(|index| self.recent.remove(index)) {
            Some(known) => seat(known.role, known.chain),
            None if request.by_a_sub_agent.unwrap_or(awaits_a_sub_agent) => {
                seat(Role::SubAgent, self.free_chain())
            }
            None => seat(Role::Main, self.free_chain()),
        };
        self.recent.push_back(seat);
        seat
    }

    /// The words of a request, if they are the person's and were not in the one before. A request
    /// that has failed is sent again with the same.
    pub fn new_words(&mut self, seat: Seat, words: Option<String>) -> Option<String> {
        if seat.role != Role::Main {
            return None;
        }
        let said = words.clone().map(|words| (seat.conversation, words));
        let before = std::mem::replace(&mut self.last_words, said);
        words.filter(|_| before != self.last_words)
    }

    /// The same words are new again once they have been answered.
    pub fn answered(&mut self, seat: Seat) {
        if seat.role == Role::Main {
            self.last_words = None;
        }
    }

    fn is_a_side_call(&self, request: &OverheardRequest, offers_tools: bool) -> bool {
        if request.asks_for_a_title {
            return true;
        }
        match self.side_calls {
            SideCalls::OfferNoTools => !offers_tools,
            SideCalls::Unknown => !offers_tools && self.has_offered_tools,
            SideCalls::BeginWith(openings) => {
                let system = request.system_message();
                openings.iter().any(|opening| system.starts_with(opening))
            }
        }
    }

    /// When all are taken, a sub-agent gives its chain up before the conversation that waits for
    /// it does.
    fn free_chain(&mut self) -> usize {
        let is_free = |chain: &usize| self.recent.iter().all(|it| it.chain != *chain);
        if let Some(chain) = (CHAIN_OF_SIDE_CALLS + 1..REQUEST_CHAINS).find(is_free) {
            return chain;
        }
        let oldest = self.recent.iter().position(|it| it.role == Role::SubAgent);
        let forgotten = self.recent.remove(oldest.unwrap_or(0));
        forgotten.map_or(CHAIN_OF_SIDE_CALLS, |it| it.chain)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::model::overheard::Wire;

    fn request(first_words: &str, tools: &[&str]) -> OverheardRequest {
        let messages = json!([{"role": "user", "content": first_words}]);
        OverheardRequest::of(Wire::Chat, json!({"messages": messages, "tools": tools}))
    }

    #[test]
    fn an_unknown_agent_has_side_calls_only_once_it_has_offered_tools() {
        let mut conversations = Conversations::new(SideCalls::Unknown);
        let mut role_of = |tools| conversations.seat(&request("a", tools), false).role;

        assert_eq!(role_of(&[]), Role::Main);
        assert_eq!(role_of(&["shell"]), Role::Main);
        assert_eq!(role_of(&[]), Role::SideCall);
    }

    #[test]
    fn a_conversation_keeps_the_role_that_it_began_with() {
        let mut conversations = Conversations::new(SideCalls::OfferNoTools);
        let mut role_of = |words, awaits| conversations.seat(&request(words, &["t"]), awaits).role;

        assert_eq!(role_of("fix it", false), Role::Main);
        assert_eq!(role_of("look around", true), Role::SubAgent);
        assert_eq!(role_of("fix it", true), Role::Main);
        assert_eq!(role_of("look around", false), Role::SubAgent);
    }

    #[test]
    fn any_number_of_sub_agents_leave_the_main_conversation_its_chain() {
        let mut conversations = Conversations::new(SideCalls::OfferNoTools);
        let main = conversations.seat(&request("fix it", &["t"]), false);

        for number in 0..3 * REQUEST_CHAINS {
            let seat = conversations.seat(&request(&number.to_string(), &["t"]), true);
            assert!(seat.chain != main.chain && seat.chain < REQUEST_CHAINS);
        }

        assert_eq!(conversations.seat(&request("fix it", &["t"]), true), main);
    }

    #[test]
    fn words_that_are_sent_again_are_new_only_after_an_answer() {
        let mut conversations = Conversations::new(SideCalls::Unknown);
        let seat = conversations.seat(&request("a", &[]), false);
        let again = || Some("again".to_owned());

        assert_eq!(conversations.new_words(seat, again()), again());
        assert_eq!(conversations.new_words(seat, again()), None);
        conversations.answered(seat);
        assert_eq!(conversations.new_words(seat, again()), again());
    }
}
