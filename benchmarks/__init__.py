"""Each workload of docs/performance.md, timed beside its peers. Run them with scripts/bench."""
