import pytest

from inventory import Inventory


def stocked(**items: int) -> Inventory:
    inventory = Inventory()
    for item, quantity in items.items():
        inventory.add(item, quantity)
    return inventory


def test_an_unknown_item_counts_as_zero() -> None:
    assert Inventory().count("bolts") == 0


def test_deliveries_add_up() -> None:
    inventory = stocked(bolts=3)
    inventory.add("bolts", 4)
    assert inventory.count("bolts") == 7


def test_removing_lowers_the_count() -> None:
    inventory = stocked(bolts=5)
    inventory.remove("bolts", 2)
    assert inventory.count("bolts") == 3


def test_the_last_items_can_be_removed() -> None:
    inventory = stocked(bolts=5)
    inventory.remove("bolts", 5)
    assert inventory.count("bolts") == 0


def test_removing_too_many_is_refused() -> None:
    inventory = stocked(bolts=5)
    with pytest.raises(ValueError, match="5 in stock"):
        inventory.remove("bolts", 6)


def test_low_stock_is_listed_by_name() -> None:
    inventory = stocked(washers=1, bolts=2, nuts=9)
    assert inventory.running_low(3) == ["bolts", "washers"]
