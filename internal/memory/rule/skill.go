package rule

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"annals/internal/store/item"
	"annals/internal/text"
)

// Skill returns the name and the SKILL.md of a skill that teaches how to avoid a failure.
func Skill(failure item.Item, why string) (name string, content []byte) {
	const maxName = 48
	words := strings.FieldsFunc(strings.ToLower(failure.Title), func(r rune) bool {
		return !text.IsASCIIAlphanumeric(r)
	})
	name = strings.Trim(text.Cut("avoid-"+strings.Join(words, "-"), maxName), "-") + "-" + string(failure.ID[:4])
	field := func(name string) string {
		if failure.Fields[name] == item.Unknown {
			return ""
		}
		return strings.TrimSpace(failure.Fields[name])
	}
	description := fmt.Sprintf("How to avoid and mend a failure that has happened in this repository: %s. Use it on seeing: %s",
		text.Line(failure.Title, 200), text.Line(field("symptom")+" ", 250))
	if len(failure.Paths) > 0 {
		description += "; or before changing " + text.Line(strings.Join(failure.Paths, ", "), 250)
	}
	var out strings.Builder
	fmt.Fprintf(&out, "---\nname: %s\ndescription: %s\n---\n\n# %s\n", name, strconv.Quote(disarm(description)), text.Markdown(text.Line(failure.Title, 200)))
	for _, section := range [][2]string{
		{"What to do", why}, {"What it looks like", field("symptom")}, {"What sets it off", field("trigger")},
		{"The cause", field("root_cause")}, {"The fix", field("fix")}, {"Prevention", field("prevention")},
	} {
		if section[1] != "" {
			fmt.Fprintf(&out, "\n## %s\n\n%s\n", section[0], verbatim(section[1]))
		}
	}
	fmt.Fprintf(&out, "\n%s `annals show %s`.\n", SkillMark, failure.ID)
	return name, []byte(out.String())
}

// verbatim returns stored text as Markdown that shows just that text: a plain sentence as it is, and anything else fenced.
func verbatim(stored string) string {
	s := disarm(text.Safe(stored))
	first, _ := utf8.DecodeRuneInString(s)
	if unicode.IsLetter(first) && !strings.Contains(s, "\n") && text.Markdown(s) == s {
		return s
	}
	return text.Fenced(s)
}

// disarm defuses what some agents act on anywhere in a skill, even inside a fence: !`command` is run, and $ARGUMENTS is replaced.
func disarm(s string) string {
	s = strings.ReplaceAll(s, "!`", "! `")
	s = strings.ReplaceAll(s, "```!", "``` !")
	return strings.ReplaceAll(s, "$ARGUMENTS", `\$ARGUMENTS`)
}

// SkillMark stands in every skill, so that one is not read back in as a source.
const SkillMark = "Distilled by Annals from a recorded failure:"
