package rules_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"annals/internal/knowledge/atom"
	"annals/internal/testenv"
)

const decided = "## Context\n\nThe old queue must be restarted daily.\n\n## Decision\n\nWe will use Kafka for door events.\n\n" +
	"## Consequences\n\nThere is less code to maintain. If the broker is down, we lose events.\n"

func nygard(status string) string {
	return "# 7. Use Kafka for events\n\nDate: 2024-03-01\n\n## Status\n\n" + status + "\n\n" + decided
}

func mains(drafts []atom.Draft) []atom.Draft {
	return slices.DeleteFunc(slices.Clone(drafts), func(a atom.Draft) bool { return !a.Main })
}

func TestRecordGivesItsStatusToItsAtoms(t *testing.T) {
	drafts := expect(t, "adr/0007-kafka.md", nygard("Proposed"),
		"decision: We will use Kafka for door events.", "risk: If the broker is down, we lose events.")
	for _, a := range drafts {
		if a.Status != atom.Proposed || a.StatusQuote.Snippet != "Proposed" {
			t.Errorf("%+v", a)
		}
	}
	if !drafts[0].Main || drafts[1].Main || drafts[0].Title != "Use Kafka for events" {
		t.Errorf("%+v", drafts)
	}
}

func TestStatusAndRelations(t *testing.T) {
	type relations = []atom.Relation
	const title = "# ADR-007: Use Kafka for events\n\n"
	byNine := relations{{Type: atom.Supersedes, Inverse: true, Path: "adr/0009-b.md", Number: 9}}
	for _, c := range []struct {
		name, content, status string
		relations             relations
	}{
		{"accepted", nygard("Accepted"), "", nil},
		{"rejected", nygard("Rejected"), atom.Rejected, nil},
		{"deprecated", nygard("Deprecated"), atom.Superseded, nil},
		{"history", nygard("Accepted\n\nSuperseded by [9. Use NATS](0009-b.md)"), atom.Superseded, byNine},
		{"struck out", nygard("~~Accepted~~ Superseded by [Use NATS](./0009-b.md)"), atom.Superseded, byNine},
		{"partly", nygard("Partially superseded by ADR-9"), "", relations{{Type: atom.Amends, Inverse: true, Number: 9}}},
		{"supersedes", nygard("Accepted\n\nSupersedes [2. Poll](0002-a.md)"), "", relations{{Type: atom.Supersedes, Path: "adr/0002-a.md", Number: 2}}},
		{"both ways", nygard("Accepted. Supersedes ADR-2 and ADR-3; amended by ADR-9"), "",
			relations{{Type: atom.Supersedes, Number: 2}, {Type: atom.Supersedes, Number: 3}, {Type: atom.Amends, Inverse: true, Number: 9}}},
		{"in prose", nygard("Accepted") + "\nThis decision partly supersedes ADR 2.\n", "", relations{{Type: atom.Amends, Number: 2}}},
		{"mere word", nygard("Accepted") + "\nADR 2 was superseded by ADR 3. This does not supersede ADR 4. Kafka replaces 3 cron jobs.\n", "", nil},
		{"front matter", "---\nstatus: superseded by ADR-0009\n---\n" + title + decided, atom.Superseded, relations{{Type: atom.Supersedes, Inverse: true, Number: 9}}},
		{"field", "---\nstatus: accepted\nsupersedes: 2\n---\n" + title + decided, "", relations{{Type: atom.Supersedes, Number: 2}}},
		{"bullet", title + "* Status: superseded by [9](0009-b.md)\n* Date: 2024-03-01\n\n" + decided, atom.Superseded, byNine},
		{"lines", title + "**Date:** 2024-03-01\n**Status:** Draft\n**Deciders:** platform\n\n" + decided, atom.Proposed, nil},
		{"table", title + "| Field | Value |\n|---|---|\n| Status | Rejected |\n\n" + decided, atom.Rejected, nil},
		{"columns", title + "| Date | Status |\n|---|---|\n| 2024-03-01 | Proposed |\n\n" + decided, atom.Proposed, nil},
		{"dated slug", title + "- Status: superseded by [NATS](20240501-nats.md)\n\n" + decided, atom.Superseded,
			relations{{Type: atom.Supersedes, Inverse: true, Path: "adr/20240501-nats.md", Number: 20240501}}},
		{"Y-statement", "# Events\n\nIn the context of door events, facing bursts, we decided for Kafka to achieve replay, accepting a broker to run.\n", "", nil},
		{"RFC", "# Event bus\n\nStatus: Draft\n\n## Summary\n\nSend every door event through one Kafka topic.\n\n## Motivation\n\nPolling is slow.\n", atom.Proposed, nil},
	} {
		got := mains(extract(t, "adr/0007-kafka.md", c.content))
		if len(got) != 1 || got[0].Status != c.status || !slices.Equal(got[0].Relations, c.relations) {
			t.Errorf("%s: got %+v", c.name, got)
		}
	}
}

func TestStatusOfOneFeatureIsNotTheDocuments(t *testing.T) {
	drafts := expect(t, "a.md", "# Features\n\n## Fax\n\n### State\n\nDeprecated\n\n## Push\n\n- [ ] Send a push message when a door jams\n",
		"action_item: Send a push message when a door jams.")
	if drafts[0].Status != "" {
		t.Errorf("status %q", drafts[0].Status)
	}
}

func TestOptionsNotChosenGiveNothing(t *testing.T) {
	expect(t, "0001.md", `# Store sessions

## Context and Problem Statement

Where do sessions live?

## Decision Outcome

Chosen option: "Redis", because it expires keys.

### Consequences

* Good, because no cleaning job can fail
* Bad, because a restart signs everyone out

## Pros and Cons of the Options

### Files

The disk must be shared by all servers.

* Bad, because locks are slow on a shared disk
`, `decision: Store sessions. Chosen option: "Redis", because it expires keys.`, "risk: Store sessions: a restart signs everyone out.")
}

func TestTemplatesAndIndexesGiveNothing(t *testing.T) {
	expect(t, "a.md", "# NUMBER. TITLE\n\n## Status\n\nSTATUS\n\n## Context\n\nThe issue.\n\n## Decision\n\nThe change that we have agreed to make.\n")
	expect(t, "b.md", "# ADR {number}: {title}\n\n## Status\n\nProposed\n\n"+decided)
	expect(t, "c.md", "# Use a thing\n\n## Status\n\nProposed | Accepted | Superseded\n\n## Context\n\nWhat is wrong?\n\n## Decision\n\nWhat do we mean to change?\n")
	expect(t, "d.md", "# Decisions\n\n| Record | Status |\n|---|---|\n| [Use Kafka](0007.md) | Superseded by 9 |\n| [Use NATS](0009.md) | Accepted |\n")
}

func TestRealRecords(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(testenv.SharedData(t, "adr"), "*", "*.md"))
	if err != nil || len(files) == 0 {
		t.Fatal("no records", err)
	}
	var retired []string
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		name := filepath.Base(file)
		drafts := extract(t, name, string(content))
		switch main := mains(drafts); {
		case !strings.HasPrefix(name, "0"):
			if len(drafts) > 0 {
				t.Errorf("%s is no record, but gives %+v", name, drafts)
			}
		case len(main) != 1:
			t.Errorf("%s gives %d main decisions", name, len(main))
		case main[0].Status == atom.Superseded:
			retired = append(retired, name[:4]+" by "+main[0].Relations[0].Path[:4])
		}
	}
	if !slices.Equal(retired, []string{"0004 by 0015"}) {
		t.Errorf("superseded: %v", retired)
	}
}
