"""Internal. The operating systems' schedulers.

Each has one entry that runs `plasticity upkeep` at the times of all three jobs. That command runs
whatever is due, so a job that was missed is caught up at the next of those times, even by cron.
"""
