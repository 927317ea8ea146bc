import pandas as pd

from sales import by_region, with_revenue, with_shares

SALES = pd.DataFrame({"region": ["north", "south", "north"], "price": [2.0, 5.0, 1.5], "quantity": [1, 4, 3]})


def test_revenue():
    assert with_revenue(SALES)["revenue"].tolist() == [2.0, 20.0, 4.5]
    assert by_region(SALES).to_dict() == {"north": 6.5, "south": 20.0}


def test_shares():
    assert with_shares(SALES)["share"].tolist() == [0.25, 1.0, 0.75]
