"""JSON and YAML: trees of objects, lists and scalars that mirror the messages."""
