"""The dataset card and the report for a paper. Both say only what the store knows."""
