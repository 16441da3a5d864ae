//! Finds, loads and drives trilane backends.
