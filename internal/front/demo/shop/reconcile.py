"""Check that a sample refund adds up, in the shop's currency."""

import os
import sys

from refund import Tender, split

if "SHOP_CURRENCY" not in os.environ:
    sys.exit("error: the environment variable SHOP_CURRENCY is not set")

shares = split(1000, [Tender("card", 2000), Tender("gift", 1000)])
print(sum(shares), "cents in", os.environ["SHOP_CURRENCY"])
