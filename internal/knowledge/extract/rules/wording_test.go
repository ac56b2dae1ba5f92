package rules_test

import (
	"strings"
	"testing"

	"annals/internal/knowledge/atom"
)

// mixed holds sentences such as a specification has, and whether each is a requirement.
var mixed = []struct {
	sentence string
	required bool
}{
	{"The kiosk shall print a receipt for each parcel", true},
	{"Lockers became popular in the last decade", false},
	{"It shall be reachable from a wheelchair.", true},
	{"This section describes the interfaces of the kiosk.", false},
	{"The I/O board must report the state of each door.", true},
	{"The locker is a steel cabinet with 40 doors.", false},
	{"If the code is wrong, an error message is displayed.", true},
	{"It should be noted that couriers differ.", false},
	{"All failed attempts are logged with the time of day.", true},
	{"The report is shown in Figure 4.", false},
	{"The operator can open any door from the console.", true},
	{"The new system will replace the paper ledger.", false},
	{"The application will send a reminder after two days.", true},
	{"The system provides a modern experience for the town.", false},
	{"Codes should expire after three days.", true},
	{"Parcels are delivered by three companies.", false},
}

func TestBareSentencesAreJudgedAlikeInAnyLayout(t *testing.T) {
	var all []string
	for _, m := range mixed {
		all = append(all, m.sentence)
	}
	layouts := map[string]string{
		"lines.txt":     strings.Join(all, "\n"),
		"lines.md":      strings.Join(all, "\n"),
		"paragraphs.md": "# Locker\n\n" + strings.Join(all, "\n\n"),
		"items.md":      "- " + strings.Join(all, "\n- "),
	}
	for _, m := range mixed {
		check := func(path, content string) {
			found := false
			for _, a := range extract(t, path, content+"\n") {
				found = found || a.Kind == atom.Requirement && strings.Contains(a.Quote.Snippet, m.sentence)
			}
			if found != m.required {
				t.Errorf("%s: %q is a requirement: %v", path, m.sentence, found)
			}
		}
		check("one.txt", m.sentence)
		for path, content := range layouts {
			check(path, content)
		}
	}
}

func TestPassiveRulesCountOnlyInSpecifications(t *testing.T) {
	const section = "\n\n## Security requirements\n\nCodes are hashed before storage. The kiosk is built by a contractor.\n"
	expect(t, "a.md", "# Locker specification"+section, "requirement: Codes are hashed before storage.")
	expect(t, "a.md", "# Locker\n\n## Usage\n\nAll codes are checked by the kiosk.\n\n## Doors\n\nEvery door is locked at night.\n")
}

func TestPronounsGetTheirSentenceOrAreDropped(t *testing.T) {
	const title = "# Door protocol\n\n## Calls\n\n"
	expect(t, "a.md", title+"The status call is new in version 2. Kiosks MUST implement it.\n\nPrinters MUST ignore them.\n\nA kiosk MUST read a code and check it.\n",
		"requirement: The status call is new in version 2. Kiosks MUST implement it.", "requirement: A kiosk MUST read a code and check it.")
}

func TestNumberedOptionIsNamed(t *testing.T) {
	expect(t, "a.md", "# 3. Roll-out\n\n## Context\n\nThere are two ways.\n\n## Decision\n\nThe second option - one town at a time - was chosen.\n\n"+
		"b) Related to a) - there is a risk that two systems run for years.\n", "decision: Roll-out. Chosen option: one town at a time.")
}

func TestRuleWithAWarningIsARequirement(t *testing.T) {
	expect(t, "a.md", "# Labels\n\n## Fields\n\n**`X-Door-*` headers.** A kiosk adds one of them for each door that it has, in the order of their numbers. "+
		"Door numbers must be positive; others are silently dropped by the gateway.\n",
		"requirement: Door numbers must be positive; others are silently dropped by the gateway.")
}

func TestProjectRulesAndSetUpStepsAreNotRequirements(t *testing.T) {
	expect(t, "a.md", "# Lockerd\n\n## Usage\n\nStart it.\n\n## Rules\n\nPull requests must pass review by two people. A service account must be created first. "+
		"Door codes must never leave the kiosk.\n", "requirement: Door codes must never leave the kiosk.")
}

func TestProposalGivesItsAimAndNotItsDetails(t *testing.T) {
	expect(t, "a.md", "# Shared doors\n\nStatus: Draft\n\n## Motivation\n\nDoors must be emptied too often.\n\n## Goals\n\n- Allow two parcels in one door\n\n"+
		"## Proposal\n\nThe table has two columns. We propose to give each parcel a slot in a door.\n\nThe loop will then visit each row twice a day.\n\n"+
		"## Work plan\n\n- Add the column to the table\n",
		"requirement: Allow two parcels in one door.", "decision: We propose to give each parcel a slot in a door.")
}

func TestPurposeIsFoundPastLogosAndBadges(t *testing.T) {
	const purpose = "Lockerd is a service that runs parcel lockers."
	expect(t, "README.md", "![logo](logo.png)\n\n"+purpose+"\n\n# Overview\n\nIt is small.\n", "domain_signal: "+purpose)
	expect(t, "README.rst", "Lockerd\n=======\n\n|build| |docs| |version| |chat|\n\n"+purpose+"\n\nInstall\n-------\n\nUse pip.\n", "domain_signal: "+purpose)
	expect(t, "docs/guide/lockerd.md", "# Lockerd\n\n"+purpose+"\n\n## Usage\n\nStart it, and then open a door.\n\nStop it at night.\n")
	expect(t, "docs/pack.md", "# Making installers with Boxer\n\nBoxer is a tool for making installers of any program.\n")
}

func TestBygoneDocumentsGiveNothing(t *testing.T) {
	const page = "# Doors\n\nThe kiosk shall open a door within 2 seconds.\n"
	expect(t, "docs/doors.md", page, "requirement: The kiosk shall open a door within 2 seconds.")
	for _, path := range []string{"docs/historical/doors.md", "notes/lockerd-1.6.0.md", "proposals/001-proposal-template.md"} {
		expect(t, path, page)
	}
}

func TestNonGoalWithANegativeReasonStaysANonGoal(t *testing.T) {
	expect(t, "a.md", "# Doors\n\n## Non-goals\n\n- To support refunds, as there is no till in a kiosk.\n- The kiosk will not take cash.\n",
		"requirement: Not a goal: To support refunds, as there is no till in a kiosk.", "requirement: The kiosk will not take cash.")
}

func TestObligationThatIsOnlySpokenOfIsNone(t *testing.T) {
	expect(t, "a.md", "# Locker specification\n\n## Functional requirements\n\nA red tag is used to mark the doors that should stay shut. A jammed door should stay shut.\n",
		"requirement: A jammed door should stay shut.")
}
