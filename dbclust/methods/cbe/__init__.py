"""CBE's objectives, its two searches, and the choice of one partition."""
