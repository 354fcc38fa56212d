"""Connects a live site to robots that speak VDA 5050 over MQTT.

It stores nothing. What is to be done is in the site's plan, and what has been done is in each robot's state,
which keeps an order's outcome until the next order. So a robot gets no new order until the plan accounts for
its last one, and no action until the site has the task as started by that robot.
"""
