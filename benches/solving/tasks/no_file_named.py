"""The goal names no file, and the project has several.

In one task of each half a traceback leads to the fault. In the other only an assertion fails.
"""

from history.edits import replace
from solving.task import Half, Kind, Task

TASKS = (
    Task(
        name="shop-total",
        kind=Kind.NO_FILE_NAMED,
        half=Half.TUNING,
        goal="Orders are charged the wrong amount. Make the tests pass.",
        project={
            "shop/__init__.py": "",
            "shop/catalog.py": """
                PRICES = {"tea": 4, "mug": 10, "pot": 25}

                def price_of(product):
                    return PRICES[product]
            """,
            "shop/cart.py": '''
                from shop.catalog import price_of

                def subtotal(cart):
                    """The price of a cart, which maps each product to its quantity."""
                    total = 0
                    for product, quantity in cart.items():
                        total += price_of(product) * quantity
                    return total
            ''',
            "shop/shipping.py": """
                def shipping_cost(amount):
                    return 0 if amount >= 50 else 5
            """,
            "tests/test_shop.py": """
                from shop.cart import subtotal
                from shop.shipping import shipping_cost

                def test_one_product():
                    assert subtotal({"tea": 3}) == 12

                def test_several_products():
                    assert subtotal({"tea": 1, "mug": 2}) == 24

                def test_shipping():
                    assert shipping_cost(49) == 5
                    assert shipping_cost(50) == 0
            """,
        },
        faults=[replace("shop/cart.py", "total += ", "total = ")],
    ),
    Task(
        name="settings-crash",
        kind=Kind.NO_FILE_NAMED,
        half=Half.TUNING,
        goal="Loading the settings crashes on some values. Make the tests pass.",
        project={
            "settings/__init__.py": "",
            "settings/defaults.py": """
                DEFAULTS = {"colour": "auto", "pager": "less"}
            """,
            "settings/lines.py": '''
                def parse_line(line):
                    """Split `key = value` at the first equals sign."""
                    key, value = line.split("=", 1)
                    return key.strip(), value.strip()
            ''',
            "settings/loader.py": """
                from settings.defaults import DEFAULTS
                from settings.lines import parse_line

                def load(text):
                    pairs = [parse_line(line) for line in text.splitlines() if line.strip()]
                    return {**DEFAULTS, **dict(pairs)}
            """,
            "tests/test_loader.py": """
                from settings.loader import load

                def test_defaults():
                    assert load("") == {"colour": "auto", "pager": "less"}

                def test_override():
                    assert load("pager = more")["pager"] == "more"

                def test_value_with_equals_sign():
                    assert load("pager = less --tabs=4")["pager"] == "less --tabs=4"
            """,
        },
        faults=[replace("settings/lines.py", 'split("=", 1)', 'split("=")')],
    ),
    Task(
        name="library-overdue",
        kind=Kind.NO_FILE_NAMED,
        half=Half.REPORTED,
        goal="The wrong loans are reported as late. Make the tests pass.",
        project={
            "library/__init__.py": "",
            "library/rules.py": """
                LOAN_DAYS = 14

                def fine(days_late):
                    return min(days_late * 2, 20)
            """,
            "library/loans.py": '''
                from library.rules import LOAN_DAYS

                def overdue(loans):
                    """The titles that have been out for longer than a loan may last."""
                    titles = []
                    for title, days_out in loans.items():
                        if days_out > LOAN_DAYS:
                            titles.append(title)
                    return titles
            ''',
            "library/shelves.py": """
                def shelf_of(author):
                    return author.split()[-1][0].upper()
            """,
            "tests/test_library.py": """
                from library.loans import overdue
                from library.rules import fine
                from library.shelves import shelf_of

                def test_late_loan():
                    assert overdue({"Emma": 20, "Ulysses": 3}) == ["Emma"]

                def test_last_day_is_not_late():
                    assert overdue({"Emma": 14}) == []

                def test_fine_is_capped():
                    assert fine(30) == 20

                def test_shelf():
                    assert shelf_of("Jane Austen") == "A"
            """,
        },
        faults=[replace("library/loans.py", "days_out > ", "days_out < ")],
    ),
    Task(
        name="grades-crash",
        kind=Kind.NO_FILE_NAMED,
        half=Half.REPORTED,
        goal="The report crashes for some students. Make the tests pass.",
        project={
            "grades/__init__.py": "",
            "grades/letters.py": """
                def letter(score):
                    if score >= 90:
                        return "A"
                    return "B" if score >= 70 else "C"
            """,
            "grades/maths.py": '''
                def average(scores):
                    """The mean of the scores, or 0 when there are none."""
                    if not scores:
                        return 0
                    return sum(scores) / len(scores)
            ''',
            "grades/report.py": """
                from grades.letters import letter
                from grades.maths import average

                def report(students):
                    return {name: letter(average(scores)) for name, scores in students.items()}
            """,
            "tests/test_report.py": """
                from grades.report import report

                def test_letters():
                    assert report({"Ada": [90, 100], "Bo": [60, 80]}) == {"Ada": "A", "Bo": "B"}

                def test_student_without_scores():
                    assert report({"Cy": []}) == {"Cy": "C"}
            """,
        },
        faults=[replace("grades/maths.py", "    if not scores:\n        return 0\n", "")],
    ),
)
