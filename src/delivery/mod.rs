//! Turns an ordered plan into items, and says what has to exist before they can be applied. Each
//! folder is one delivery, and the files next to this one are shared by them.

mod chart;
mod copy;
mod dependencies;
mod direct;
mod folders;
mod hub;
mod hub_limits;
mod hub_prerequisites;
mod inline;
mod inventory;
mod kept;
mod method;
mod needs;
mod output_patches;
mod pending;
mod removal;
mod step_objects;
mod summary;
mod table;

pub use self::inventory::take as take_inventory;
pub use self::pending::{deliver, releases_of};
pub use self::summary::Summary;
pub use self::table::{pack, removal_notes};
