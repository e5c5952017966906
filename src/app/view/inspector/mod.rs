//! Everything about one step, in tabs: the exact request, the reply, the calls, the verdict and
//! the state. Unlike the timeline, it leaves nothing out.

mod page;
mod request;
mod request_parts;
mod step;
mod tab;

pub use page::{FoldedPart, Novelty, Passage};
pub use request::RequestForm;
pub use step::InspectedStep;
pub use tab::InspectorTab;
