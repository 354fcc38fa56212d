"""ISA-95 messages in B2MML: orders and actuals in, plans out."""
