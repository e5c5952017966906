"""A function or a method has to be added, beside others that must stay.

Without a function the tests cannot even be imported. Without a method they run, and fail.
"""

from solving.task import Half, Kind, Task, cut_from

TASKS = (
    Task(
        name="add-initials",
        kind=Kind.MISSING_FUNCTION,
        half=Half.TUNING,
        goal="Add a function initials(name) to text.py, which returns the first letter of each "
        "word, in upper case and joined together.",
        project={
            "text.py": '''
                def squeeze(text):
                    """Replace each run of whitespace with one space."""
                    return " ".join(text.split())

                def truncate(text, width):
                    """Cut a text to this width, marking the cut with a tilde."""
                    return text if len(text) <= width else text[:width - 1] + "~"

                def initials(name):
                    return "".join(word[0].upper() for word in name.split())
            ''',
            "test_text.py": """
                from text import initials, squeeze, truncate

                def test_squeeze():
                    assert squeeze(" a   b ") == "a b"

                def test_truncate():
                    assert truncate("abcdef", 4) == "abc~"

                def test_initials():
                    assert initials("ada king lovelace") == "AKL"
                    assert initials("") == ""
            """,
        },
        faults=[cut_from("text.py", "def initials")],
    ),
    Task(
        name="add-peek",
        kind=Kind.MISSING_FUNCTION,
        half=Half.TUNING,
        goal="Add a method peek to Stack in stack.py, which returns the top item without removing "
        "it, or None when the stack is empty.",
        project={
            "stack.py": """
                class Stack:
                    def __init__(self):
                        self._items = []

                    def __len__(self):
                        return len(self._items)

                    def push(self, item):
                        self._items.append(item)

                    def pop(self):
                        return self._items.pop()

                    def peek(self):
                        return self._items[-1] if self._items else None
            """,
            "test_stack.py": """
                from stack import Stack

                def test_pop():
                    stack = Stack()
                    stack.push(1)
                    assert stack.pop() == 1

                def test_peek():
                    stack = Stack()
                    stack.push(1)
                    stack.push(2)
                    assert stack.peek() == 2
                    assert len(stack) == 2

                def test_peek_when_empty():
                    assert Stack().peek() is None
            """,
        },
        faults=[cut_from("stack.py", "def peek")],
    ),
    Task(
        name="add-unique",
        kind=Kind.MISSING_FUNCTION,
        half=Half.REPORTED,
        goal="Add a function unique(items) to lists.py, which returns a list of the items without "
        "repeats, in the order in which they first occur.",
        project={
            "lists.py": '''
                def flatten(rows):
                    """Join a list of lists into one list."""
                    return [item for row in rows for item in row]

                def rotate(items, count):
                    """Move this many items from the front to the back."""
                    return items[count:] + items[:count]

                def unique(items):
                    return list(dict.fromkeys(items))
            ''',
            "test_lists.py": """
                from lists import flatten, rotate, unique

                def test_flatten():
                    assert flatten([[1], [2, 3]]) == [1, 2, 3]

                def test_rotate():
                    assert rotate([1, 2, 3], 1) == [2, 3, 1]

                def test_unique():
                    assert unique([3, 1, 3, 2, 1]) == [3, 1, 2]
                    assert unique([]) == []
            """,
        },
        faults=[cut_from("lists.py", "def unique")],
    ),
    Task(
        name="add-withdraw",
        kind=Kind.MISSING_FUNCTION,
        half=Half.REPORTED,
        goal="Add a method withdraw(amount) to Account in account.py, which lowers the balance, or "
        "raises ValueError when the amount is more than the balance.",
        project={
            "account.py": """
                class Account:
                    def __init__(self, balance=0):
                        self.balance = balance

                    def deposit(self, amount):
                        self.balance += amount

                    def is_empty(self):
                        return self.balance == 0

                    def withdraw(self, amount):
                        if amount > self.balance:
                            raise ValueError("not enough money")
                        self.balance -= amount
            """,
            "test_account.py": """
                import pytest
                from account import Account

                def test_deposit():
                    account = Account(1)
                    account.deposit(2)
                    assert account.balance == 3

                def test_withdraw_everything():
                    account = Account(5)
                    account.withdraw(5)
                    assert account.is_empty()

                def test_withdraw_too_much():
                    account = Account(5)
                    with pytest.raises(ValueError):
                        account.withdraw(6)
                    assert account.balance == 5
            """,
        },
        faults=[cut_from("account.py", "def withdraw")],
    ),
)
