"""A small shop. Two of its functions contradict themselves; see whether you can spot how before Covary does."""

import re


def shipping_cost(weight_grams: int) -> int:
    """The cost in cents of sending a parcel."""
    if weight_grams <= 0:
        raise ValueError("a parcel must weigh something")
    if weight_grams <= 500:
        return 399
    if weight_grams <= 2000:
        return 399 + (weight_grams - 500) // 5
    return 649 + (weight_grams - 2000) // 10


def typical_rating(ratings: list[float]) -> float:
    """The median of some ratings."""
    if not ratings:
        raise ValueError("there are no ratings")
    ordered = sorted(ratings)
    middle = len(ordered) // 2
    if len(ordered) == 2:
        return ratings[middle]
    if len(ordered) % 2:
        return ordered[middle]
    return (ordered[middle - 1] + ordered[middle]) / 2


def slug(title: str) -> str:
    """A title as it appears in a link."""
    return re.sub(r"[^a-z0-9]+", "-", title.lower()).strip("-")


class Basket:
    """The prices, in cents, of what a customer has picked."""

    def __init__(self) -> None:
        self.prices: list[int] = []

    def add(self, price: int) -> None:
        if price < 0:
            raise ValueError("a price cannot be negative")
        self.prices.append(price)

    def undo(self) -> int:
        if not self.prices:
            raise ValueError("the basket is empty")
        return self.prices.pop()

    def total(self) -> int:
        return sum(self.prices)
