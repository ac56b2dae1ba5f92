package view

import (
	"strings"
	"testing"

	"annals/internal/knowledge/atom"
)

func TestUsersTextStaysText(t *testing.T) {
	for said, want := range map[string]string{
		"<img src=x> ![a](http://h/i) *b*": `- \<img src=x\> \!\[a\](http://h/i) \*b\* (`,
		"one\n\n# two\x1b[2J":              `- one \# two`,
		"use `<b>` and <b>":                "- use `<b>` and \\<b\\> (",
		"half `<b> open":                   "- half \\`\\<b\\> open (",
		"``a` <b> `":                       "- \\`\\`a\\` \\<b\\> \\` (",
		"1. first":                         `- 1\. first (`,
		"- dash":                           `- \- dash (`,
		"1.5 seconds":                      `- 1.5 seconds (`,
	} {
		page := Build(PRD, corpus(fact(atom.Risk, "a", "", "", said))).Markdown("")
		if !strings.Contains(page, "\n"+want) || strings.Contains(page, "\x1b") {
			t.Errorf("%q gives:\n%s", said, page)
		}
	}
	risk := fact(atom.Risk, "a", "Spec", "<u>Topic", "It could leak.")
	risk.Severity = "<u>"
	page := Build(PRD, corpus(risk, fact(atom.Requirement, "b", "<u>Title", "", "It must hold."))).Markdown("")
	if strings.Contains(page, "<u>") || strings.Count(page, `\<u\>`) != 4 {
		t.Errorf("a title, topic, label or file's name is markup:\n%s", page)
	}
}

func TestLinks(t *testing.T) {
	for want, s := range map[string]Source{
		"[my spec (2)\\#.md:3](../docs/my%20spec%20%282%29%23.md?plain=1#L3-L5)":        {Path: "docs/my spec (2)#.md", Start: 3, End: 5},
		"[door/main.go:7](../door/main.go#L7)":                                          {Path: "door/main.go", Start: 7, End: 7},
		"[0001-a-very-long-name-fo…:1](../0001-a-very-long-name-for-a-decision.txt#L1)": {Path: "0001-a-very-long-name-for-a-decision.txt", Start: 1, End: 1},
		"(private.md:2)": {Path: "/home/me/private.md", Start: 2, Outside: true},
		"(record a)":     {},
	} {
		if page := Build(PRD, Corpus{Read: Stable, Facts: []Fact{{ID: "a", Kind: atom.Risk, Text: "It could leak.", Source: s}}}).Markdown("../"); !strings.Contains(page, want) {
			t.Errorf("no %s in:\n%s", want, page)
		}
	}
}
