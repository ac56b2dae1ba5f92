package rules_test

import (
	"testing"

	"annals/internal/knowledge/atom"
)

func TestASpecKitDraftIsInForce(t *testing.T) {
	drafts := expect(t, "specs/002-export/spec.md", `# Feature Specification: Export

**Status**: Draft

### User Story 1 - Download a list (Priority: P1)

A clerk downloads the month's invoices. It saves typing.

1. **Given** ten invoices, **When** the clerk exports, **Then** the file has ten rows

### Functional Requirements

- **FR-001**: System MUST export invoices as CSV. Amounts keep their cents
- **FR-002**: System MUST [some capability, e.g., "send a weekly digest"]
- **FR-003**: System MUST keep exports for [NEEDS CLARIFICATION: how long]
- **FR-004**: System MUST fill `+"`rows[index]`"+` as [the format] says

[the format]: format.md
`,
		"claim: A clerk downloads the month's invoices.",
		"requirement: Given ten invoices, When the clerk exports, Then the file has ten rows.",
		"requirement: System MUST export invoices as CSV. Amounts keep their cents.",
		"unknown: To be clarified: System MUST keep exports for … (how long).",
		"requirement: System MUST fill `rows[index]` as [the format] says.")
	for _, d := range drafts {
		if d.Status != "" {
			t.Errorf("%q is %s", d.Body, d.Status)
		}
	}
}

const openSpec = `# export Specification

### Requirement: Format
The system SHALL export invoices as CSV.

#### Scenario: No invoices
- **WHEN** there are no invoices
- **THEN** the file SHALL have only its header
- **AND** nothing is logged
`

func TestAScenarioStaysWhole(t *testing.T) {
	want := []string{
		"requirement: The system SHALL export invoices as CSV.",
		"requirement: No invoices: WHEN there are no invoices; THEN the file SHALL have only its header; AND nothing is logged.",
	}
	if drafts := expect(t, "openspec/specs/export/spec.md", openSpec, want...); len(drafts) == 2 && (drafts[0].Has(atom.TagScenario) || !drafts[1].Has(atom.TagScenario)) {
		t.Errorf("the tags are %v and %v", drafts[0].Tags, drafts[1].Tags)
	}
	for _, d := range expect(t, "openspec/changes/add-export/specs/export/spec.md", openSpec, want...) {
		if d.Status != atom.Proposed {
			t.Errorf("%q of a change is %q", d.Body, d.Status)
		}
	}
	expect(t, "openspec/changes/archive/2026-01-05-export/specs/export/spec.md", openSpec)
}

func TestAPurposeWithNoWordsGivesNothing(t *testing.T) {
	for _, purpose := range []string{"...", "???", "2026", "TBD"} {
		expect(t, "openspec/specs/export/spec.md",
			"# export Specification\n\n## Purpose\n\n"+purpose+"\n\n### Requirement: Format\nThe system SHALL export invoices as CSV.\n",
			"requirement: The system SHALL export invoices as CSV.")
	}
}

func TestKiroCriteria(t *testing.T) {
	expect(t, ".kiro/specs/export/requirements.md", `# Requirements Document

### Requirement 1

**User Story:** As a clerk, I want to export invoices, so that I can file them

#### Acceptance Criteria

1. WHEN the clerk exports THEN the system SHALL write a CSV file
2. WHEN [event] THEN [system] SHALL [response]
`, "requirement: As a clerk, I want to export invoices, so that I can file them.", "requirement: WHEN the clerk exports THEN the system SHALL write a CSV file.")
}

func TestConventions(t *testing.T) {
	const text = "# Notes\n\n## Testing\n\n- Never commit a recorded fixture by hand.\n- You must adhere to it to take part.\n- The parser lives in its own folder.\n\nEvery change must come with a test of its own.\n"
	for _, path := range []string{"AGENTS.md", "contributing.en.md", ".cursor/rules/tests.mdc"} {
		for _, d := range expect(t, path, text, "requirement: Never commit a recorded fixture by hand.", "requirement: Every change must come with a test of its own.") {
			if !d.Has(atom.TagConvention) {
				t.Errorf("%s: %q is no convention", path, d.Body)
			}
		}
	}
}

func TestACourtesyIsNoConvention(t *testing.T) {
	expect(t, "CONTRIBUTING.md", "# Contributing\n\nDon't hesitate and ask us anything!\n\nDo not worry if your first patch is rough.\n\nDon't commit a recorded fixture by hand.\n",
		"requirement: Don't commit a recorded fixture by hand.")
}

func TestWhatGivesNothing(t *testing.T) {
	const rule = "# Review\n\nThe field `isStale` MUST be true for a missing file.\n"
	expect(t, "docs/review.md", rule, "requirement: The field `isStale` MUST be true for a missing file.")
	for _, path := range []string{".claude/commands/review.md", "app/prompts/review.md", "docs/review-checklist.md", "README_OLD.md"} {
		expect(t, path, rule)
	}
	const open = "- [ ] Send a reminder on the day before a code expires\n"
	expect(t, "docs/plans/reminders.md", "# Reminders\n\n"+open, "action_item: Send a reminder on the day before a code expires.")
	expect(t, "docs/plans/reminders.md", "# Reminders\n\nStatus: done\n\n"+open)
	expect(t, "docs/plans/2026-01-05-reminders.md", "# Reminders\n\n"+open)
}

func TestFeaturesAndPrinciplesOfAReadme(t *testing.T) {
	const text = "# Lockerd\n\n## Features\n\n- 🔔 **Reminders**: sent a day ahead. They cost nothing.\n- Fast\n\n## Design principles\n\n- Doors open without the network.\n"
	expect(t, "README.md", text, "claim: Reminders: sent a day ahead. They cost nothing.", "requirement: Doors open without the network.")
	expect(t, "tools/lint/README.md", text)
}

func TestATableOfLimitationsMayListWhatWorks(t *testing.T) {
	expect(t, "README.md", `# Lockerd

## Known limitations

| Door | Status | Notes |
|---|---|---|
| Small doors | ✅ | Opened without the network, and never jammed. |
| Tall doors | yes | Opened by the same code as the others. |
| Cooled doors | partly | May not open while the compressor runs. |
`, "risk: Cooled doors: May not open while the compressor runs.")
}

func TestATableOfSettingsGivesNothing(t *testing.T) {
	const rows = "\n|---|---|---|\n| doors | The server MUST refuse all requests for other doors. | none |\n"
	expect(t, "docs/doors.md", "# Doors\n\n| Name | Description | Default |"+rows)
	expect(t, "docs/doors.md", "# Doors\n\n| Name | Description | Owner |"+rows, "requirement: The server MUST refuse all requests for other doors.")
}

func TestTheBoxesOfAGuideAreNoTasks(t *testing.T) {
	const text = "# Lockerd\n\n- [ ] Check that the controller has the newest firmware\n"
	expect(t, "install.md", text)
	expect(t, "notes.md", text, "action_item: Check that the controller has the newest firmware.")
}

func TestAConstitutionGivesPrinciplesInAnyScript(t *testing.T) {
	for _, d := range expect(t, ".specify/memory/constitution.md", "# 憲章\n\n- 扉はネットワークなしで開くこと（MUST）。\n", "requirement: 扉はネットワークなしで開くこと（MUST）。") {
		if !d.Has(atom.TagPrinciple) {
			t.Errorf("%q is no principle", d.Body)
		}
	}
}

func TestARecordWithNoPlainDecisionHeading(t *testing.T) {
	const opening = "# 6. Door labels\n\n## Status\n\nAccepted\n\n## Context\n\nCouriers mix doors up.\n\n"
	const decision = "We will print labels on every door in large type."
	expect(t, "adr/0006-labels.md", opening+"## Decision: Labels\n\n"+decision+"\n", "decision: "+decision)
	expect(t, "adr/0006-labels.md", opening+"## Labels\n\n"+decision+"\n", "decision: "+decision)
}

func TestAPurposeUnderAHyphenatedTitle(t *testing.T) {
	expect(t, "README.md", "# parcel-locker\n\nParcel Locker is a service that opens doors for couriers.\n", "domain_signal: Parcel Locker is a service that opens doors for couriers.")
	expect(t, "README-VIM.md", "# parcel-locker\n\nParcel Locker is a plugin that opens doors from the editor.\n")
}

func TestAHarmThatIsDeniedIsNoRisk(t *testing.T) {
	const heading = "# Lockerd\n\n## Known limitations\n\n"
	expect(t, "README.md", heading+"After a restart the queue is read again, so nothing is lost.\n")
	expect(t, "README.md", heading+"After a restart the queue is empty, so events are lost.\n", "risk: After a restart the queue is empty, so events are lost.")
}

func TestAnItemKeepsItsCondition(t *testing.T) {
	expect(t, "docs/protocol.md", "# Protocol\n\nWhen a delivery is cancelled:\n\n- The server MUST NOT open any door\n\nThere are two more rules:\n\n- The server MUST log each opened door\n",
		"requirement: When a delivery is cancelled: The server MUST NOT open any door.", "requirement: The server MUST log each opened door.")
}
