//! What text means: folding, brands, branches, addresses, phones, sentences. The only place that compares names.
