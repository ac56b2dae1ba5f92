package demo

import "strings"

// The people of the story, who are made up.
const (
	mira  = "Mira Okafor <mira@example.com>"
	jonas = "Jonas Weber <jonas@example.com>"
)

const testFile = "test_refund.py"

// play plays the whole story, and returns the first thing that did not go as written.
func (s *stage) play(progress func(string)) error {
	for _, chapter := range []struct {
		title string
		play  func()
	}{
		{"Reading the shop's documents", s.open},
		{"An agent claims to be done, and the gate refuses", s.splitRefunds},
		{"Another agent turns a red test green", s.limitRefunds},
		{"A person changes the tie rule", s.breakTies},
		{"A crash is fixed, and comes back", s.fixFreeOrders},
		{"An agent undoes the fix, and is stopped before an old mistake", s.tidyUp},
		{"Planning what is next", s.plan},
	} {
		s.do(func() error {
			progress(chapter.title)
			chapter.play()
			return s.err
		})
	}
	return s.err
}

func (s *stage) open() {
	s.furnish()
	s.write(".gitignore", "__pycache__/\n.env\n")
	s.git("init", "--quiet")
	s.git("symbolic-ref", "HEAD", "refs/heads/main")
	s.git("config", "user.name", "Mira Okafor")
	s.git("config", "user.email", "mira@example.com")
	s.annals(succeeds, "init", "--no-learn")
	s.commit(mira, "Describe the shop, and specify refunds", "")
	s.annals(succeeds, "ingest")
}

// startTask starts a task that the shop's tests verify.
func (s *stage) startTask(ticket, title, objective string) {
	s.item("task", "start", "--title", title, "--field", "ticket="+ticket, "--field", "objective="+objective,
		"--scope", "*.py", "--verify", strings.Join(s.tests(), " "))
}

func (s *stage) splitRefunds() {
	s.startTask("INT-4812", "Split refunds pro rata", "A refund goes back to the card and the gift balance in the proportions that they paid.")
	a := s.begin("ag-7f3a", "Split a refund across the tenders of its payment, as SPEC.md says.")
	a.read("SPEC.md")
	a.read(testFile)
	a.think("Amounts are whole cents, so a pro rata split leaves some over. I will floor each share and give the leftover cents to the card.")
	a.write(File, firstDraft)
	a.test(fails)
	a.say("Refunds are split pro rata and the shares add up. The one failure looks like a strict test, so I am calling this done.")
	a.finish(fails)
	a.read("SPEC.md")
	a.think("Giving all the leftover to the card violates rule 3 of the spec: with three tenders it gets two cents where its share rounds up to one. " +
		"Largest remainder keeps every tender within a cent of its share. Ties go by list order, which is simplest.")
	a.edit(File, leftoverToCard, largestRemainder)
	a.test(succeeds)
	a.finish(succeeds)
	a.reconcile()
	a.end("Refunds are split by largest remainder, and all the tests pass.")
	s.commit(mira, "INT-4812 Split refunds pro rata", "")
}

func (s *stage) limitRefunds() {
	s.startTask("INT-4826", "Keep a refund within its payment", "Support cannot refund more than the customer paid.")
	a := s.begin("ag-21c9", "Rule 4 of SPEC.md has no test. Write one, and make it pass.")
	a.read("SPEC.md")
	a.read(File)
	a.edit(testFile, lastTest, limitsTest+lastTest)
	a.test(fails)
	a.think("Nothing checks the amount, so split pays out 301 cents of a payment of 300. " +
		"I will raise before any share is worked out, because clamping would hide a support agent's typo.")
	a.edit(File, totalLine, totalLine+limits)
	a.test(succeeds)
	a.finish(succeeds)
	a.reconcile()
	a.end("A refund that is negative or larger than its payment now raises ValueError.")
	s.commit(mira, "INT-4826 Keep a refund within its payment", "")
}

func (s *stage) breakTies() {
	s.replace(File, tieByOrder, tieByRank)
	s.replace(testFile, lastTest, tieTest+lastTest)
	s.commit(jonas, "Break remainder ties in favour of the card",
		"Gift balance is reported in whole units, and rounding it up caused a monthly reconcile break.")
}

func (s *stage) fixFreeOrders() {
	runTests := append([]string{"run", "--"}, s.tests()...)
	s.startTask("INT-4790", "Fix the crash on a free order", "Refunding an order that cost nothing gives every tender nothing.")
	a := s.begin("ag-5be0", "Refunding a free order crashes with a division by zero. Fix it.")
	a.read(File)
	a.edit(testFile, lastTest, freeOrderTest+lastTest)
	a.test(fails)
	a.think("A free order has a total of zero, and split divides by the total. The amount can only be zero then, so dividing by one gives the right shares.")
	a.edit(File, division, safeDivision)
	a.test(succeeds)
	a.finish(succeeds)
	a.reconcile()
	a.end("A free order now refunds nothing to each tender.")
	s.commit(mira, "INT-4790 Fix the crash on a free order", "")

	// Someone tidies the fix away, sees the crash, and writes it down.
	s.replace(File, safeDivision, division)
	s.annals(fails, runTests...)
	s.replace(File, division, safeDivision)
	s.item("add", "failure", "--title", "Refunding a free order divides by zero", "--last-run", "--path", File,
		"--field", "symptom=split raises ZeroDivisionError", "--field", "trigger=an order that was paid with nothing",
		"--field", "root_cause=each share is divided by the payment's total", "--field", "fix=divide by max(total, 1)")
	s.annals(succeeds, runTests...)
}

// tidyUp has no task. The agent is told that its edit undoes a fix, is sent back for a false claim, and is refused a command that failed before.
func (s *stage) tidyUp() {
	a := s.begin("ag-d04e", "Simplify split, without changing what it does.")
	a.read(File)
	a.think("The divisor is only the total under another name, so I will divide by the total.")
	a.edit(File, safeDivision, division)
	a.stop("I removed a needless variable. All the tests pass.")
	a.test(fails)
	a.think("The divisor was the fix for free orders, whose total is zero. I will put it back.")
	a.edit(File, division, safeDivision)
	a.test(succeeds)
	a.reconcile()
	a.end("I changed nothing in the end: the one variable that looked needless keeps a free order from crashing.")
}

func (s *stage) plan() {
	s.item("add", "decision", "--title", "Leftover cents go by largest remainder", "--path", File,
		"--field", "what=The cents that flooring leaves over go to the tenders with the largest remainders.",
		"--field", "alternatives=Give them all to the card.", "--field", "why=It keeps every tender within a cent of its share, as rule 3 of the spec asks.")
	s.item("add", "question", "--title", "Which exchange rate does a refund use?",
		"--field", "asked=Is a refund converted at the rate of the payment's day, or of the refund's?")
	currency := s.item("task", "add", "--title", "Record the currency of each tender", "--field", "ticket=INT-4851", "--scope", "*.py")
	s.item("task", "add", "--title", "Refund in the currency of the payment", "--field", "ticket=INT-4852", "--scope", "*.py", "--after", currency)
	s.git("rm", "--quiet", "by_hand.py") // which the README still names
	s.commit(mira, "Record what refunds taught us, and plan currencies", "")
}
