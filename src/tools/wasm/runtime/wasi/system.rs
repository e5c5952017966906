//! The calls that touch no file: arguments, the environment, clocks, waiting and chance.

use std::time::{Duration, SystemTime};

use super::abi::{self, Errno, Subscription};
use super::{Served, Syscall};

/// Every other clock counts from the module's start.
const WALL_CLOCK: u32 = 0;
const CLOCK_RESOLUTION_NS: u64 = 1000;

/// Far more than a module can have descriptors to wait for.
const MAX_SUBSCRIPTIONS: u32 = 1024;

impl Syscall<'_> {
    pub fn args_sizes_get(&mut self, count: u32, size: u32) -> Served {
        let arguments = &self.process.arguments;
        let with_their_zeros = arguments.iter().map(|argument| argument.len() + 1);
        self.memory.write_size(count, arguments.len())?;
        Ok(self.memory.write_size(size, with_their_zeros.sum())?)
    }

    pub fn args_get(&mut self, pointers: u32, strings: u32) -> Served {
        let mut addresses = Vec::new();
        let mut bytes = Vec::new();
        for argument in &self.process.arguments {
            addresses.extend(strings.wrapping_add(bytes.len() as u32).to_le_bytes());
            bytes.extend(argument.as_bytes());
            bytes.push(0);
        }
        self.memory.write(strings, &bytes)?;
        Ok(self.memory.write(pointers, &addresses)?)
    }

    /// The environment is empty.
    pub fn environ_sizes_get(&mut self, count: u32, size: u32) -> Served {
        self.memory.write_size(count, 0)?;
        Ok(self.memory.write_size(size, 0)?)
    }

    pub fn clock_res_get(&mut self, _clock: u32, result: u32) -> Served {
        let resolution = CLOCK_RESOLUTION_NS.to_le_bytes();
        Ok(self.memory.write(result, &resolution)?)
    }

    pub fn clock_time_get(&mut self, clock: u32, _precision: u64, result: u32) -> Served {
        let now = abi::nanoseconds(self.now(clock));
        Ok(self.memory.write(result, &now.to_le_bytes())?)
    }

    fn now(&self, clock: u32) -> Duration {
        if clock == WALL_CLOCK {
            return abi::since_1970(SystemTime::now());
        }
        // Go's runtime takes a reading of zero for a broken clock.
        self.process.leash.elapsed().max(Duration::from_nanos(1))
    }

    /// Waits for the first of several things.
    pub fn poll_oneoff(
        &mut self,
        subscriptions: u32,
        events: u32,
        count: u32,
        result: u32,
    ) -> Served {
        if !(1..=MAX_SUBSCRIPTIONS).contains(&count) {
            return Err(Errno::Invalid.into());
        }
        let size = count * Subscription::SIZE as u32;
        let (records, _) = self.memory.slice(subscriptions, size)?.as_chunks();
        let mut awaited = Vec::new();
        for subscription in records.iter().map(Subscription::read) {
            awaited.push((self.time_until(&subscription), subscription));
        }
        let shortest = awaited.iter().map(|(wait, _)| *wait).min();
        self.process.leash.sleep(shortest.unwrap_or_default())?;

        awaited.retain(|(wait, _)| Some(*wait) == shortest);
        let records: Vec<u8> = awaited.iter().flat_map(|(_, it)| it.event()).collect();
        self.memory.write(events, &records)?;
        Ok(self.memory.write_size(result, awaited.len())?)
    }

    fn time_until(&self, subscription: &Subscription) -> Duration {
        match &subscription.alarm {
            // Every descriptor is always ready.
            None => Duration::ZERO,
            Some(alarm) if alarm.is_absolute => alarm.time.saturating_sub(self.now(alarm.clock)),
            Some(alarm) => alarm.time,
        }
    }

    pub fn random_get(&mut self, buffer: u32, length: u32) -> Served {
        let buffer = self.memory.slice_mut(buffer, length)?;
        Ok(aws_lc_rs::rand::fill(buffer).or(Err(Errno::Io))?)
    }
}
