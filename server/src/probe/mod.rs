//! Asks a provider binary which arguments force replacement.
