"""Steps of a data pipeline. `with_shares` has a planted bug, which its tests miss."""

import pandas as pd


def with_revenue(df: pd.DataFrame) -> pd.DataFrame:
    return df.assign(revenue=df["price"] * df["quantity"])


def by_region(df: pd.DataFrame) -> pd.Series:
    """The revenue of each region."""
    return (df["price"] * df["quantity"]).groupby(df["region"]).sum()


def with_shares(df: pd.DataFrame) -> pd.DataFrame:
    """Adds each sale's share of the quantity that its region has sold."""
    totals = df.groupby("region")["quantity"].transform("sum")
    return df.assign(share=df["quantity"] / totals.reset_index(drop=True))
