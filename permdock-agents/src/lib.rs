//! PermDock for agents.
