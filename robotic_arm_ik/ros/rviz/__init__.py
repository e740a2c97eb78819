"""RViz: its layout, its window and the interactive marker."""
