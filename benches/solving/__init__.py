"""How many tasks one model solves in our loop and in three others. See model_yield.py."""
