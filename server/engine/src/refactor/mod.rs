//! Refactorings after which the next plan changes nothing.
