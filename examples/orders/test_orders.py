from decimal import Decimal

from orders import Line, Order, net, total


def order(*kinds):
    lines = [Line(sku="TEA-001", kind=kind, quantity=2, unitPrice=Decimal("5.00")) for kind in kinds]
    return Order(lines=lines, placed="2025-03-01T12:00:00Z")


def test_net():
    assert net(order("food", "other")) == 20


def test_total():
    assert total(order("food")) == Decimal("10.70")
    assert total(order("other", "other")) == Decimal("23.80")
