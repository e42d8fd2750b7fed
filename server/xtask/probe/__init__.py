"""Asks an unconfigured provider which arguments force replacement. `cargo xtask refresh` runs it."""
