//! Replaces generated items with their new versions, and leaves everything else alone.

mod cluster;
mod collisions;
mod combine;
mod conflicts;
mod difference;
mod exposed;
mod gate;
mod hidden;
mod hub_resources;
mod listing;
mod outgoing;
mod rivals;
pub mod shared_rules;
mod stored;
mod user_listings;

pub use self::cluster::{Update, compare};
pub use self::collisions::{Claims, collisions};
pub use self::combine::{combine, forgotten_clusters, forgotten_notice};
pub use self::conflicts::Surroundings;
pub use self::hub_resources::Contents;
pub use self::rivals::{Holdings, rivals};
