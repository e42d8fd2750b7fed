//! The two faces of lifecycle-ls: the command line and the language server.
