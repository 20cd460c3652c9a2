//! Set-up and test commands
