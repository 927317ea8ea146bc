"""The pricing of an ordering service. `total` has a planted bug, which its tests miss."""

from datetime import timedelta
from decimal import ROUND_HALF_UP, Decimal
from typing import Annotated, Literal

from pydantic import AwareDatetime, BaseModel, Field

CENT = Decimal("0.01")
TAX = {"food": Decimal("0.07"), "other": Decimal("0.19")}


class Line(BaseModel):
    sku: Annotated[str, Field(pattern=r"^[A-Z]{3}-\d{3}$")]
    kind: Literal["food", "other"] = "other"
    quantity: Annotated[int, Field(ge=1, le=50)]
    price: Annotated[Decimal, Field(alias="unitPrice", gt=0, le=500, decimal_places=2)]


class Order(BaseModel):
    lines: Annotated[list[Line], Field(min_length=1)]
    placed: AwareDatetime


def net(order: Order) -> Decimal:
    return sum(line.price * line.quantity for line in order.lines)


def total(order: Order) -> Decimal:
    """The net price with the tax on each line, rounded once."""
    rate = TAX[order.lines[0].kind]
    taxed = sum(line.price * line.quantity * (1 + rate) for line in order.lines)
    return taxed.quantize(CENT, ROUND_HALF_UP)


def is_overdue(order: Order, now: AwareDatetime) -> bool:
    return now.timestamp() - order.placed.timestamp() > timedelta(days=3).total_seconds()
