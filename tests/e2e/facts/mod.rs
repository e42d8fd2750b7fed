//! Provider facts by source and version.
