"""A critical-path tabu search, for problems that have the structure of a flexible job shop.

There the cost is the longest path in a graph, so a move can be priced in a few steps from the longest
paths that lead to and from each task. That is some hundred times quicker than re-timing the plan.
"""
