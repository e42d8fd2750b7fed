//! Git as teams set it up.
