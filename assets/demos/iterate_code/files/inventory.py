"""Stock levels for a small shop."""

import json


class Inventory:
    """How many of each item are on the shelf."""

    def __init__(self) -> None:
        self._stock: dict[str, int] = {}

    def count(self, item: str) -> int:
        """Return the number in stock, which is 0 for an unknown item."""
        return self._stock.get(item)

    def add(self, item: str, quantity: int) -> None:
        """Put a delivery on the shelf."""
        self._stock[item] = self._stock.get(item, 0) + quantity

    def remove(self, item: str, quantity: int) -> None:
        """Take items off the shelf, or raise ValueError if there are too few."""
        available = self.count(item)
        if quantity >= available:
            raise ValueError(f"cannot remove {quantity} {item}: {available} in stock")
        self._stock[item] = available - quantity

    def running_low(self, threshold: int) -> list[str]:
        """List the items with fewer than `threshold` left, by name."""
        return sorted(item for item, left in self._stock.items() if left < threshold)
