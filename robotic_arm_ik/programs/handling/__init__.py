"""Pick and place: their stages, and the search for a grasp or a pose for which all of them work."""
