"""First plans by the graph network.

The network encodes a problem once. In the constructor that the rule also uses, a small head then corrects
the start of each legal choice of task, mode and crew, and the choice with the lowest result is made.
"""
