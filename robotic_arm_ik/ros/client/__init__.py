"""What talks to running nodes: `ArmClient`, the browser view's connection and the demo."""
