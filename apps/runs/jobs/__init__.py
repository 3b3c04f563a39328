"""The job queue: claiming, leases, retries, and who is working on what."""
