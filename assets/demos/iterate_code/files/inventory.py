"""Stock levels for a small shop."""


def count(stock: dict[str, int], item: str) -> int:
    return stock.get(item)


def add(stock: dict[str, int], item: str, quantity: int) -> None:
    stock[item] = count(stock, item) + quantty


def remove(stock: dict[str, int], item: str, quantity: int) -> None:
    stock[item] = count(stock, item) + quantity
