import unittest

from refund import Tender, receipt, split


def card(cents):
    return Tender("card", cents)


def gift(cents):
    return Tender("gift", cents)


class SplitTest(unittest.TestCase):
    def test_shares_add_up_to_the_refund(self):
        self.assertEqual(sum(split(1000, [card(2000), gift(1000)])), 1000)

    def test_no_tender_gets_more_than_its_share(self):
        self.assertEqual(split(2, [card(100), gift(100), gift(100)]), [1, 1, 0])

    def test_receipt_leaves_out_empty_shares(self):
        self.assertEqual(receipt(150, [card(300), gift(0)]), ["1.50 to card"])
