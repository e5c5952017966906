//! The pieces that the model's window holds, and what each has been charged.
//!
//! A request costs the same however many pieces it carries. Each piece has a weight, each request a
//! rate by which the weights add up to its count, and a piece owes its weight times the sum of the
//! rates since it came. So a long run is profiled in a time that grows only with its length.

use strum::EnumCount;

use super::{BYTES_PER_TOKEN, Charge, SourceKind};

/// No text takes more than a token for each of its bytes, beside this much of a provider's framing.
const FRAMING_TOKENS: f64 = 200.0;
/// In another tool's trace, a request that shrinks to this share has had its history summed up.
const COMPACTED_SHARE: f64 = 0.6;
/// Of the pieces that have left, between this many and twice as many are kept by name.
const PIECES_KEPT: usize = 1000;

const SUMMARY: &str = "a summary of the conversation";

/// From the shortest to the longest.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Lifetime {
    UntilMasked,
    /// A verdict outlasts masking until there is a later one.
    WhileLatest,
    /// Until its exchange is dropped, or the model starts afresh.
    Conversation,
    Pinned,
    /// It is in every request, whatever the task.
    Fixed,
}

pub struct Piece {
    pub source: String,
    pub lifetime: Lifetime,
    /// Of the call, for an observation.
    pub fingerprint: Option<u64>,
    /// What it cost before it was first sent.
    pub paid: f64,
    kind: SourceKind,
    step: usize,
    bytes: usize,
    /// Counted from 1, as masking does. What comes before the first reply is in exchange 0.
    exchange: usize,
    /// About its tokens. It is 0 until it has been sent.
    weight: f64,
    came_at: Tally,
}

/// The requests so far.
#[derive(Clone, Copy, Default)]
struct Tally {
    requests: u64,
    rates: f64,
}

pub struct SentRequest {
    pub tokens: [f32; SourceKind::COUNT],
    pub was_compacted: bool,
}

#[derive(Default)]
pub struct Window {
    sent: Vec<Piece>,
    unsent: Vec<Piece>,
    /// Of the sent pieces, by the place of their kind.
    weights: [f64; SourceKind::COUNT],
    exchanges: usize,
    /// Since the latest request.
    is_summed_up: bool,
    tally: Tally,
    /// The latest request's count, unless pieces have left since.
    last_count: Option<f64>,
    /// What has left the window, with all that it cost.
    settled: Vec<(Charge, f64)>,
    /// Sums that are of no one step.
    elsewhere: Vec<(Charge, f64)>,
}

impl Piece {
    pub fn new(
        source: &str,
        kind: SourceKind,
        step: usize,
        bytes: usize,
        lifetime: Lifetime,
    ) -> Self {
        Self {
            source: source.to_owned(),
            lifetime,
            fingerprint: None,
            paid: 0.0,
            kind,
            step,
            bytes,
            exchange: 0,
            weight: 0.0,
            came_at: Tally::default(),
        }
    }

    fn share(&self, now: Tally) -> (Charge, f64) {
        let now = if self.weight > 0.0 { now } else { self.came_at };
        let charge = Charge {
            source: self.source.clone(),
            kind: self.kind,
            step: Some(self.step).filter(|step| *step > 0),
            tokens: 0,
            requests: now.requests - self.came_at.requests,
        };
        (
            charge,
            self.paid + self.weight * (now.rates - self.came_at.rates),
        )
    }
}

impl Window {
    pub fn add(&mut self, mut piece: Piece) {
        if piece.bytes > 0 || piece.paid > 0.0 {
            piece.exchange = self.exchanges;
            self.unsent.push(piece);
        }
    }

    pub fn begin_exchange(&mut self, reply: Piece) {
        self.exchanges += 1;
        self.add(reply);
    }

    /// A part of no bytes is held by being absent.
    pub fn holds(&self, source: &str, bytes: usize) -> bool {
        let held = self.pieces().find(|piece| piece.source == source);
        held.map_or(0, |piece| piece.bytes) == bytes
    }

    /// Charges a request to the pieces in it. `count` is its tokens, if anyone has counted them.
    /// Another tool's trace `hides_parts`, such as its system prompt and any summing up.
    pub fn send(&mut self, count: Option<u64>, hides_parts: bool) -> SentRequest {
        let count = count.map(|count| count as f64);
        let has_shrunk = |(now, last): (f64, f64)| now < last * COMPACTED_SHARE;
        if hides_parts && count.zip(self.last_count).is_some_and(has_shrunk) {
            self.sum_up(0, 0);
        }
        let was_compacted = std::mem::take(&mut self.is_summed_up);
        let before = if self.sent.is_empty() {
            Some(0.0)
        } else {
            self.last_count
        };
        let growth = count.zip(before).map(|(now, before)| now - before);
        self.weigh_the_unsent(growth.filter(|it| *it > 0.0), hides_parts, was_compacted);

        let rate = count.map_or(1.0, |count| count / self.weight().max(f64::MIN_POSITIVE));
        self.tally.requests += 1;
        self.tally.rates += rate;
        self.last_count = count;
        SentRequest {
            tokens: self.weights.map(|weight| (weight * rate) as f32),
            was_compacted,
        }
    }

    /// Puts a summary in place of the conversation. Of no bytes, it is sized by the next request.
    pub fn sum_up(&mut self, step: usize, bytes: usize) {
        self.keep_only(|piece| piece.lifetime == Lifetime::Fixed);
        self.add(Piece::new(
            SUMMARY,
            SourceKind::Other,
            step,
            bytes,
            Lifetime::Pinned,
        ));
        self.last_count = Some(self.weight());
        self.is_summed_up = true;
    }

    /// Shares out what the request has grown by. What they cannot explain is a piece of its own.
    fn weigh_the_unsent(&mut self, growth: Option<f64>, hides_parts: bool, was_compacted: bool) {
        let bytes: f64 = self.unsent.iter().map(|piece| piece.bytes as f64).sum();
        let guess = bytes / BYTES_PER_TOKEN;
        let is_a_fresh_start = self.sent.is_empty() || was_compacted;
        let most = if hides_parts && is_a_fresh_start {
            guess
        } else {
            bytes + FRAMING_TOKENS
        };
        let (tokens, unexplained) = match growth {
            Some(growth) if bytes == 0.0 => (0.0, growth),
            Some(growth) if growth > most && hides_parts => (guess, growth - guess),
            Some(growth) => (growth, 0.0),
            None => (guess, 0.0),
        };
        for mut piece in std::mem::take(&mut self.unsent) {
            piece.weight = tokens * piece.bytes as f64 / bytes.max(1.0);
            self.take_in(piece);
        }
        if unexplained > 0.0 {
            let (source, kind, lifetime) = match (self.tally.requests, was_compacted) {
                (0, _) => (
                    "the agent's own prompt and tools",
                    SourceKind::Opening,
                    Lifetime::Fixed,
                ),
                (_, true) => (
                    "what else was kept with the summary",
                    SourceKind::Other,
                    Lifetime::Pinned,
                ),
                _ => (
                    "something that the record does not show",
                    SourceKind::Other,
                    Lifetime::Pinned,
                ),
            };
            let step = self
                .sent
                .last()
                .filter(|_| self.tally.requests > 0)
                .map_or(0, |it| it.step);
            let piece = Piece::new(source, kind, step, 0, lifetime);
            self.take_in(Piece {
                weight: unexplained,
                ..piece
            });
        }
    }

    fn take_in(&mut self, mut piece: Piece) {
        piece.came_at = self.tally;
        self.weights[piece.kind as usize] += piece.weight;
        self.sent.push(piece);
    }

    /// Does to the pieces what the event does to the conversation. Returns the fingerprint and the
    /// step of each observation that has left.
    pub fn mask(
        &mut self,
        exchanges: usize,
        spared: &[usize],
        dropped: usize,
    ) -> Vec<(u64, usize)> {
        let verdicts = self
            .pieces()
            .filter(|it| it.lifetime == Lifetime::WhileLatest);
        let latest_verdict = verdicts.map(|it| it.exchange).max();
        let stays = |piece: &Piece| {
            let is_masked = piece.exchange <= exchanges && !spared.contains(&piece.exchange);
            let is_dropped = (1..=dropped).contains(&piece.exchange);
            match piece.lifetime {
                Lifetime::UntilMasked => !is_masked && !is_dropped,
                Lifetime::WhileLatest => !is_masked || Some(piece.exchange) == latest_verdict,
                Lifetime::Conversation => !is_dropped,
                Lifetime::Pinned | Lifetime::Fixed => true,
            }
        };
        let leaving = self.pieces().filter(|piece| !stays(piece));
        let gone = leaving
            .filter_map(|it| Some((it.fingerprint?, it.step)))
            .collect();
        self.remove_all_but(stays);

        self.exchanges = self.exchanges.saturating_sub(dropped);
        for piece in self.sent.iter_mut().chain(&mut self.unsent) {
            piece.exchange = piece.exchange.saturating_sub(dropped);
        }
        gone
    }

    /// What stays is before the first reply of a new conversation, unless every reply stays too.
    pub fn keep_only(&mut self, stays: impl Fn(&Piece) -> bool) {
        self.remove_all_but(stays);
        if self.pieces().all(|piece| piece.kind != SourceKind::Reply) {
            self.exchanges = 0;
            self.sent
                .iter_mut()
                .chain(&mut self.unsent)
                .for_each(|it| it.exchange = 0);
        }
    }

    fn remove_all_but(&mut self, stays: impl Fn(&Piece) -> bool) {
        for pieces in [&mut self.sent, &mut self.unsent] {
            for piece in pieces.extract_if(.., |piece| !stays(piece)) {
                self.settled.push(piece.share(self.tally));
                self.last_count = None;
            }
        }
        self.weights = Default::default();
        for piece in &self.sent {
            self.weights[piece.kind as usize] += piece.weight;
        }
        if self.settled.len() > 2 * PIECES_KEPT {
            self.settled
                .sort_by(|(_, one), (_, other)| other.total_cmp(one));
            let rest = self
                .settled
                .drain(PIECES_KEPT..)
                .map(|(_, share)| share)
                .sum();
            self.add_elsewhere("smaller pieces, since masked", 0, rest);
        }
    }

    /// For a request of another conversation.
    pub fn charge_elsewhere(&mut self, source: &str, tokens: u64) {
        self.add_elsewhere(source, 1, tokens as f64);
    }

    fn add_elsewhere(&mut self, source: &str, requests: u64, tokens: f64) {
        match self
            .elsewhere
            .iter_mut()
            .find(|(it, _)| it.source == source)
        {
            Some((charge, share)) => {
                charge.requests += requests;
                *share += tokens;
            }
            None => self
                .elsewhere
                .push((Charge::of_no_step(source, requests), tokens)),
        }
    }

    /// Each piece so far, with its tokens beside it and not yet rounded.
    pub fn shares(&self) -> Vec<(Charge, f64)> {
        let held = self.pieces().map(|piece| piece.share(self.tally));
        held.chain(self.settled.iter().chain(&self.elsewhere).cloned())
            .collect()
    }

    fn pieces(&self) -> impl Iterator<Item = &Piece> {
        self.sent.iter().chain(&self.unsent)
    }

    fn weight(&self) -> f64 {
        self.weights.iter().sum()
    }
}
