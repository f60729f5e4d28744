"""What the dashboard does, without the screen: a worker thread owns a session, and a session a run."""
