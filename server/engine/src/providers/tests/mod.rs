mod lookups;
mod tables;
mod user;
