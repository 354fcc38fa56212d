"""First plans by the graph neural networks. For the plan network, start at `guided_search`.

The dispatch network's encoder embeds a problem once. A rollout then builds the plan with the dispatch rule's
constructor: the policy head adds a correction to the start time of each legal choice of task, mode and crew,
and the choice with the lowest sum (its key) is made.
"""
