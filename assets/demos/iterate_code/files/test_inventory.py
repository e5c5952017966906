from inventory import add, count, remove


def test_an_unknown_item_counts_as_zero() -> None:
    assert count({}, "bolts") == 0


def test_deliveries_add_up() -> None:
    stock = {"bolts": 3}
    add(stock, "bolts", 4)
    assert stock["bolts"] == 3 + 4


def test_removing_lowers_the_count() -> None:
    stock = {"bolts": 5}
    remove(stock, "bolts", 2)
    assert stock["bolts"] == 5 - 2
