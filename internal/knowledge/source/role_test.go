package source

import (
	"strings"
	"testing"
)

func TestRoleOf(t *testing.T) {
	for want, files := range map[Role]string{
		Guide:        "README.md docs/backup.md docs/agents.md docs/prompts.md plan/main.go openspec/project.md /home/me/archive/spec.md specs/wire-format.md",
		Spec:         "specs/004-export/spec.md .specify/memory/constitution.md .kiro/specs/export/requirements.md openspec/specs/export/spec.md",
		Decisions:    "docs/adr/0003-use-a-template.md docs/archive/adr/0001-queue.md docs/export/adr-002-format.md",
		Instructions: "AGENTS.md web/CLAUDE.md .cursor/rules/style.mdc .cursorrules .github/copilot-instructions.md .kiro/steering/tech.md",
		Contributing: "CONTRIBUTING.md docs/contributing.rst",
		Proposal:     "openspec/changes/add-export/specs/export/spec.md docs/proposals/sharding.md",
		Plan:         "specs/004-export/tasks.md openspec/changes/add-export/tasks.md docs/plans/2026-01-05-export.md docs/export-plan.md",
		Note:         "specs/004-export/research.md docs/outage-analysis.md docs/2026-01-05-export-design.md",
		Old:          "README_OLD.md docs/archive/spec.md openspec/changes/archive/2026-01-05-export/proposal.md",
		Prompt:       ".claude/commands/review.md skills/release/SKILL.md app/prompts/review.md system.prompt.md .specify/templates/spec-template.md",
		Template:     "specs/004-export/checklists/requirements.md docs/release-checklist.md docs/adr/template.md",
		Example:      "examples/basic/README.md examples/basic/package.json",
	} {
		for file := range strings.FieldsSeq(files) {
			if got := RoleOf(file); got != want {
				t.Errorf("%s is %s, want %s", file, got, want)
			}
		}
	}
}

func TestAnOpeningGivesARole(t *testing.T) {
	for _, c := range []struct {
		path, text string
		want       Role
	}{
		{"src/review.md", "You are a strict reviewer. The verdict MUST be JSON.", Prompt},
		{"tools/review.md", "---\nallowed-tools: Read\n---\nReview it.", Prompt},
		{"docs/export.md", "# Feature Specification: Export", Spec},
		{"docs/queue.md", "# Queue\n\n## Overview\n\nReplace the three queues with one.", Plan},
		{"docs/queue.md", "# Queue\n\n## Setting up\n\nReplace the name with yours.", Guide},
		{"README.md", "You are the author of your own backups.", Guide},
		{"docs/tour.md", "# Tour\n\nWelcome.\n\nYou are a member now.", Guide},
	} {
		if got := mustRead(t, c.path, c.text).Role; got != c.want {
			t.Errorf("%s is %s, want %s", c.path, got, c.want)
		}
	}
}

func TestIsEnglish(t *testing.T) {
	for text, want := range map[string]bool{
		"The kiosk prints a receipt for each parcel that is left. ": true,
		"Defined in: types.ts:39\n\nInherited from: Node.flags\n\n": true,
		"Der Kiosk druckt für jedes Paket einen Beleg aus. ":        false,
		"每个包裹存入后，终端都会打印一张收据。":                                       false,
	} {
		if got := mustRead(t, "a.md", strings.Repeat(text, 8)).IsEnglish(); got != want {
			t.Errorf("%q: %v", text, got)
		}
	}
}
