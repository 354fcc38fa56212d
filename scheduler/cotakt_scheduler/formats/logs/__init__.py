"""Work logs as an MES exports them, and the states that are fitted to them."""
