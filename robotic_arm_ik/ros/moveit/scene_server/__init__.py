"""Takes MoveIt's messages about the scene, and gives the scene back in them."""
