"""The `ui.…` nodes of a scene: what each looks like and says, before any screen is known."""
