"""The dashboard without its screen: a worker thread owns a session, and a session a run."""
