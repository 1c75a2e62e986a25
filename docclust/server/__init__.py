"""The web page and the HTTP API. Nothing is imported here, since each job's process passes through."""
