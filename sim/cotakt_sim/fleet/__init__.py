"""A floor on which jobs are seen only from nearby, and agents have nothing but a radio."""
