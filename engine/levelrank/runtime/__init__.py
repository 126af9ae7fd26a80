"""Workers, the cluster, whole-file writes and progress. Nothing here knows of sport."""
