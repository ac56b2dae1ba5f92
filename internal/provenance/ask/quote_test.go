package ask

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var refund = []Passage{
	{Citation: "task", Kind: KindTask, Text: "Split a partial refund across the tenders that paid for the order."},
	{Citation: "s:1", Kind: KindPrompt, Text: "Refunds must add up to the exact amount. Please keep the API as it is."},
	{Citation: "s:9", Kind: KindReasoning, Outdated: true, Text: "Let me look at the tie case. On a tie the first tender gets the cent, because that keeps the order stable."},
	{Citation: "s:5", Kind: KindRejected, Text: "Flooring each share and giving the rest to the card failed test_never_exceeds_paid."},
	{Citation: "c1", Kind: KindCommit, Direct: true, Text: `Break refund ties toward the card

When two remainders are equal the card gets the odd cent, because gift
cards can expire (e.g. after a year) and the customer would lose it.
Finance agreed on Tuesday.

Fixes #12
Reviewed-by: Card Team <card@example.com>`},
	{Citation: "s:12", Kind: KindTest, Text: "test_tie_goes_to_card failed before this change and passes after it."},
	{Citation: "rec", Kind: KindRecord, Text: "Amounts are integers in minor units. Floats caused a rounding drift in the ledger export."},
}

func TestQuote(t *testing.T) {
	const reason = "When two remainders are equal the card gets the odd cent, because gift cards can expire (e.g. after a year) and the customer would lose it."
	for _, tc := range []struct{ question, cites, says string }{
		{"why does card get the cent?", "c1", reason},
		{"why?", "c1", reason},
		{"", "c1", reason},
		{"Why is this line here?", "c1", reason},
		{"what is this for?", "c1", reason},
		{"who changed this and why?", "c1", reason},
		{"why does the card win a tie?", "c1", reason},
		{"why does the card get the extra penny?", "c1", reason},
		{"why does the card get the cent instead of the voucher?", "c1", reason},
		{"why is the cent given to the card rather than the first tender?", "c1", reason},
		{"why does it try to give the cent to the card?", "c1", reason},
		{"why does the earlier tender lose the cent?", "c1", reason},
		{"why does the card get the cent, and is it tested?", "c1", reason},
		{"why not floor each share?", "s:5", "Flooring"},
		{"what was tried?", "s:5 s:9", "Flooring"},
		{"why was flooring rejected?", "s:5", "Flooring"},
		{"is it tested?", "s:12", "test_tie_goes_to_card"},
		{"which test covers ties?", "s:12", "test_tie_goes_to_card"},
		{"can I remove this?", "c1 s:12", reason},
		{"what did it do before?", "s:9", Earlier + "On a tie the first tender"},
		{"is the first tender stable?", "s:9", Earlier + "On a tie the first tender"},
		{"why integers and not floats?", "rec", "Floats caused"},
		{"what was the task?", "task s:1", "Split a partial refund"},
		{"what is the database password policy?", "", ""},
		{"why is the database password in the export?", "", ""},
		{"is the login page tested?", "", ""},
		{"can I remove the retry loop?", "", ""},
	} {
		var cites, said []string
		for _, s := range Quote(tc.question, "", refund).Sentences {
			cites, said = append(cites, s.Citations...), append(said, s.Text)
		}
		cites = slices.Compact(cites)
		all, want := strings.Join(said, "\n"), strings.Fields(tc.cites)
		if len(cites) < len(want) || !slices.Equal(cites[:len(want)], want) || len(want) == 0 && len(cites) > 0 || !strings.Contains(all, tc.says) ||
			slices.Contains(cites, "s:9") && !slices.Contains(want, "s:9") || strings.Contains(all, "Reviewed-by") || strings.Contains(all, "#12") {
			t.Errorf("%q cites %v:\n%s", tc.question, cites, all)
		}
	}
}

func TestQuoteIsSilentWithoutTheRightEvidence(t *testing.T) {
	for question, passages := range map[string][]Passage{
		"why?":                {refund[2], refund[3]},
		"why is there a tie?": {refund[2]},
		"is it tested?":       {refund[0], refund[4]},
		"what was tried?":     {refund[0], refund[4]},
		"who wrote this?":     nil,
	} {
		if got := Quote(question, "", passages).Sentences; len(got) > 0 {
			t.Errorf("%q: got %v", question, got)
		}
	}
}

func TestALongMessageIsQuotedUpToItsReason(t *testing.T) {
	const message = "Look for the program\n\nWe only looked on Windows. And the point there was to leave the current folder out. " +
		"Globs need it too. Old settings keep working. The manual is updated."
	var said []string
	for _, s := range Quote("why only on Windows?", "", []Passage{{Citation: "c", Kind: KindCommit, Own: true, Text: message}}).Sentences {
		said = append(said, s.Text)
	}
	if want := []string{"Look for the program", "We only looked on Windows.", "And the point there was to leave the current folder out."}; !slices.Equal(said, want) {
		t.Errorf("got %q", said)
	}
}

func TestQuotesAreVerbatim(t *testing.T) {
	piece := rapid.SampledFrom([]string{"card ", "cent. ", "because ", "\n", "\r\n\r\n", "- ", "Tie ", "v1.2 ", "```\n", "理由。", "so? "})
	rapid.Check(t, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOfN(piece, 0, 40).Draw(t, "text"), "")
		for _, s := range Quote("why card?", "", []Passage{{Citation: "c", Kind: KindCommit, Text: source}}).Sentences {
			if !strings.Contains(strings.Join(strings.Fields(source), " "), s.Text) {
				t.Fatalf("%q is not in the source", s.Text)
			}
		}
	})
}
