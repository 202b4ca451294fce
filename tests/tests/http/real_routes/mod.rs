//! Routes as real services have them: composite keys, several rows, forms and errors of their own.

mod buttons;
mod declared;
mod desk;
mod forms;
mod neighbours;
mod observing;
mod refusals;
mod rows;
mod several;
