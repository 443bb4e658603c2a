"""Writing plugin bundles and registering them with agent hosts."""
