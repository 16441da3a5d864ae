//! What several of trilane's own backends share.
