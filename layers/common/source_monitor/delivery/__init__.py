"""Hands events to other systems: the log, webhooks, the EventBridge bus and e-mail alerts."""
