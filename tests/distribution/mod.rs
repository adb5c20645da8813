//! The product as it reaches its users: the image, a Porch blueprint, a crate and a kpt package.

mod image;
mod install;
mod porch;
