"""Who rates which pair: slots, leases, control items, and the answers that come back."""
