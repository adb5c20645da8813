//! Turns an ordered plan into items, and says what has to exist before they can be applied. Each
//! folder is one delivery, and the files next to this one are shared by them.

mod chart;
mod copy;
mod direct;
mod folders;
mod hub;
mod hub_prerequisites;
mod inline;
mod inventory;
mod kept;
mod method;
mod output_patches;
mod pending;
mod prerequisite;
mod removal;
mod step_objects;
mod summary;
mod table;

pub use self::inventory::take as take_inventory;
pub use self::kept::{cluster_folder as kept_cluster_folder, releases as kept_releases};
pub use self::output_patches::unused as unused_patches;
pub use self::pending::pending_items;
pub use self::prerequisite::Prerequisite;
pub use self::summary::{Summary, mark_new};
pub use self::table::delivery_of;
