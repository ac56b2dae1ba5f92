package demo

// What the story's agents and people type, in the order that they type it.

const firstDraft = `"""Split a refund across the tenders that paid for an order."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tender:
    """One way in which part of an order was paid."""

    kind: str
    cents: int


def split(amount, paid):
    """Return each tender's share of a refund, in cents."""
    total = sum(tender.cents for tender in paid)

    # Floor each share, then hand out the cents that this leaves over.
    exact = [divmod(amount * tender.cents, total) for tender in paid]
    shares = [whole for whole, _ in exact]
    left = amount - sum(shares)

` + leftoverToCard + `    return shares


def receipt(amount, paid):
    """Return a line for each tender that gets something back."""
    return [
        f"{share // 100}.{share % 100:02} to {tender.kind}"
        for tender, share in zip(paid, split(amount, paid))
        if share > 0
    ]
`

const leftoverToCard = `    card = [tender.kind for tender in paid].index("card")
    shares[card] += left
`

const largestRemainder = `    def claim(i):
        _, remainder = exact[i]
` + tieByOrder + `
    for i in sorted(range(len(paid)), key=claim)[:left]:
        shares[i] += 1
`

const (
	totalLine  = "    total = sum(tender.cents for tender in paid)\n"
	tieByOrder = "        return -remainder, i\n"
)

const limits = `    if amount < 0:
        raise ValueError("a refund cannot be negative")
    if amount > total:
        raise ValueError("a refund cannot exceed its payment")
`

const tieByRank = `        # Gift balance is reported in whole units, so the card wins a tie.
        tie_rank = 0 if paid[i].kind == "card" else 1
        return -remainder, tie_rank
`

const (
	division     = "    exact = [divmod(amount * tender.cents, total) for tender in paid]\n"
	safeDivision = `    divisor = max(total, 1)  # a free order has nothing to share out
    exact = [divmod(amount * tender.cents, divisor) for tender in paid]
`
)

// lastTest is the line before which new tests go.
const lastTest = "    def test_receipt_leaves_out_empty_shares(self):\n"

const limitsTest = `    def test_refund_stays_within_the_payment(self):
        with self.assertRaises(ValueError):
            split(301, [card(200), gift(100)])
        with self.assertRaises(ValueError):
            split(-1, [card(200)])

`

const tieTest = `    def test_tie_goes_to_card(self):
        self.assertEqual(split(1, [gift(100), card(100)]), [0, 1])

`

const freeOrderTest = `    def test_free_order_refunds_nothing(self):
        self.assertEqual(split(0, [gift(0)]), [0])

`
