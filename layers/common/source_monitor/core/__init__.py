"""What use cases share: the context, deadlines, threads, jobs and the way to announce events."""
