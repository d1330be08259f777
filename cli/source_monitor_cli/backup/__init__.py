"""Backups: one archive of the tables and the bucket, from and to local mode or a stack on AWS."""
