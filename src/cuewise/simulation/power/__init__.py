"""How many people and trials does a task need?"""

from cuewise.simulation.power.study import power

__all__ = ["power"]
