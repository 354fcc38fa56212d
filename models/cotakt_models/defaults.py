"""The numbers of a problem that are 1 where they are not given."""

from cotakt.v1 import Resource, Role, Task


def quantity_of(task: Task) -> int:
    return task.quantity if task.HasField("quantity") else 1


def weight_of(task: Task) -> float:
    return task.weight if task.HasField("weight") else 1.0


def capacity_of(resource: Resource) -> int:
    return resource.capacity if resource.HasField("capacity") else 1


def seats_of(role: Role) -> int:
    return role.count if role.HasField("count") else 1
