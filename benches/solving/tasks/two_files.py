"""Two files have to change, and the goal names both.

One task of each half has two separate faults. In the other, one change runs through both files.
"""

from history.edits import replace
from solving.task import Half, Kind, Task

TASKS = (
    Task(
        name="shapes-and-units",
        kind=Kind.TWO_FILES,
        half=Half.TUNING,
        goal="Fix perimeter in shapes.py and to_metres in units.py so that the tests pass.",
        project={
            "shapes.py": """
                def area(width, height):
                    return width * height

                def perimeter(width, height):
                    return 2 * (width + height)
            """,
            "units.py": """
                def to_metres(centimetres):
                    return centimetres / 100
            """,
            "test_garden.py": """
                from shapes import area, perimeter
                from units import to_metres

                def test_area():
                    assert area(3, 4) == 12

                def test_perimeter():
                    assert perimeter(3, 4) == 14

                def test_to_metres():
                    assert to_metres(250) == 2.5

                def test_fence():
                    assert to_metres(perimeter(100, 200)) == 6
            """,
        },
        faults=[
            replace("shapes.py", "2 * (width + height)", "width + height"),
            replace("units.py", "/ 100", "* 100"),
        ],
    ),
    Task(
        name="rename-full-name",
        kind=Kind.TWO_FILES,
        half=Half.TUNING,
        goal="Rename the function fmt in names.py to full_name, and update its use in letters.py.",
        project={
            "names.py": """
                def full_name(first, last):
                    return f"{first} {last}"
            """,
            "letters.py": """
                from names import full_name

                def greeting(first, last):
                    return f"Dear {full_name(first, last)},"
            """,
            "test_letters.py": """
                import letters
                import names

                def test_new_name():
                    assert names.full_name("Ada", "King") == "Ada King"

                def test_old_name_is_gone():
                    assert not hasattr(names, "fmt")

                def test_greeting():
                    assert letters.greeting("Ada", "King") == "Dear Ada King,"
            """,
        },
        faults=[replace("names.py", "full_name", "fmt"), replace("letters.py", "full_name", "fmt")],
    ),
    Task(
        name="clock-and-pay",
        kind=Kind.TWO_FILES,
        half=Half.REPORTED,
        goal="Fix to_minutes in clock.py and net_pay in pay.py so that the tests pass.",
        project={
            "clock.py": """
                def to_minutes(hours, minutes):
                    return hours * 60 + minutes
            """,
            "pay.py": """
                def gross_pay(minutes, hourly_rate):
                    return minutes / 60 * hourly_rate

                def net_pay(gross, tax):
                    return gross - tax
            """,
            "test_wages.py": """
                from clock import to_minutes
                from pay import gross_pay, net_pay

                def test_to_minutes():
                    assert to_minutes(2, 15) == 135

                def test_gross_pay():
                    assert gross_pay(90, 20) == 30

                def test_net_pay():
                    assert net_pay(100, 30) == 70

                def test_shift():
                    assert net_pay(gross_pay(to_minutes(1, 30), 20), 5) == 25
            """,
        },
        faults=[
            replace("clock.py", "* 60", "* 100"),
            replace("pay.py", "gross - tax", "gross + tax"),
        ],
    ),
    Task(
        name="pass-currency",
        kind=Kind.TWO_FILES,
        half=Half.REPORTED,
        goal="Give format_price in money.py and receipt_line in receipt.py a last parameter "
        'symbol, with the default "$", which is shown before the amount.',
        project={
            "money.py": """
                def format_price(amount, symbol="$"):
                    return f"{symbol}{amount:.2f}"
            """,
            "receipt.py": """
                from money import format_price

                def receipt_line(item, amount, symbol="$"):
                    return f"{item}: {format_price(amount, symbol)}"
            """,
            "test_receipt.py": """
                from money import format_price
                from receipt import receipt_line

                def test_default_symbol():
                    assert format_price(3) == "$3.00"
                    assert receipt_line("tea", 3) == "tea: $3.00"

                def test_price_with_symbol():
                    assert format_price(3, symbol="R") == "R3.00"

                def test_line_with_symbol():
                    assert receipt_line("tea", 3, symbol="R") == "tea: R3.00"
            """,
        },
        faults=[
            replace("money.py", ', symbol="$"', ""),
            replace("money.py", "{symbol}", "$"),
            replace("receipt.py", ', symbol="$"', ""),
            replace("receipt.py", ", symbol)", ")"),
        ],
    ),
)
