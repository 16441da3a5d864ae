//! Benchmarks of trilane, alone and beside its peers.
