package source

import (
	"path"
	"strings"

	"annals/internal/text"
)

// Role is what a document is for. It decides what the document gives, and how much that weighs.
type Role string

// The roles.
const (
	Guide        Role = "guide"        // a README, a manual, or anything that is none of the others
	Spec         Role = "spec"         // a specification in force, in the layout of spec-kit, Kiro or OpenSpec
	Decisions    Role = "decisions"    // a decision record
	Instructions Role = "instructions" // a file that agents load, such as AGENTS.md
	Contributing Role = "contributing"
	Proposal     Role = "proposal" // a change that is not made yet
	Plan         Role = "plan"
	Note         Role = "note"     // what was found or thought at one time
	Old          Role = "old"      // an archived or replaced copy
	Prompt       Role = "prompt"   // an agent's command or skill, or a prompt for a model
	Template     Role = "template" // or a checklist
	Example      Role = "example"
)

// IsCurrent reports whether such a document claims to describe the project as it is.
func (r Role) IsCurrent() bool { return r == Guide || r == Spec || r.GivesConventions() }

// GivesConventions reports whether such a document says how to work on the project, and not what the product does.
func (r Role) GivesConventions() bool { return r == Instructions || r == Contributing }

// GivesNothing reports whether such a document states nothing about the project.
func (r Role) GivesNothing() bool { return r == Old || r == Prompt || r == Template || r == Example }

// Weight says how far such a document is to be preferred to others that say the same, from 0 to 1.
func (r Role) Weight() float64 {
	switch r {
	case Proposal, Plan, Note, Example:
		return 0.65
	case Old, Prompt, Template:
		return 0.5
	}
	return 1
}

// RoleOf returns the role that a file's path gives it. A Document's own role also goes by its text.
func RoleOf(file string) Role {
	if path.IsAbs(file) { // the folders above the repository say nothing
		file = path.Base(file)
	}
	p := splitPath(file)
	switch {
	case len(AgentsLoading(file)) > 0:
		return Instructions
	case formatOf(file) == Code:
		return Guide
	case p.in("examples example samples benchmarks"):
		return Example
	case formatOf(file) == Manifest && !strings.HasSuffix(p.name, ".txt"):
		return Guide
	}
	if role := p.roleInLayout(); role != "" {
		return role
	}
	return p.roleByWords()
}

// IsProjectWide reports whether a document speaks of the whole project: it is at the top, or it is a guide
// for contributors, a constitution, or an agent's instructions that are not for one folder alone.
func IsProjectWide(file string) bool {
	if !strings.Contains(file, "/") {
		return true
	}
	switch RoleOf(file) {
	case Contributing:
		return true
	case Instructions, Spec:
		return strings.HasPrefix(file, ".") && !strings.Contains(file, "/specs/")
	}
	return false
}

// docPath is a path in lower case, taken apart.
type docPath struct {
	dir     string // with a slash at each end
	name    string
	folders []string
	words   []string // of the name, without its ending
}

func splitPath(file string) docPath {
	dir, name := path.Split("/" + strings.ToLower(file))
	return docPath{dir: dir, name: name, folders: strings.Split(strings.Trim(dir, "/"), "/"), words: text.Words(stemOf(name), "")}
}

// in reports whether one of the folders is in a list parted by spaces.
func (p docPath) in(list string) bool {
	return text.AnyAmong(p.folders, list)
}

// endsIn reports whether the name's last word is in a list parted by spaces.
func (p docPath) endsIn(list string) bool {
	return len(p.words) > 0 && text.Among(p.words[len(p.words)-1], list)
}

// namesStage reports whether the name is that of a stage of some work, such as phase-2.
func (p docPath) namesStage() bool {
	for i := 1; i < len(p.words); i++ {
		if text.Among(p.words[i-1], "phase sprint milestone") && isDigit(p.words[i][0]) {
			return true
		}
	}
	return false
}

// roleInLayout knows where spec-kit, Kiro, OpenSpec and agents keep things. It returns "" for a file elsewhere.
func (p docPath) roleInLayout() Role {
	_, feature, _ := strings.Cut(p.dir, "/specs/")
	inSpecKit := span(feature, "0123456789") == 3 && byteAt(feature, 3) == '-'
	switch {
	case p.dir == "/.specify/memory/":
		return Spec
	case strings.Contains(p.dir, "/.kiro/specs/"):
		return byName(p.name, map[string]Role{"requirements.md": Spec, "tasks.md": Plan}, Note)
	case p.in(".claude .gemini .codex .cursor .agents .opencode .windsurf .kiro .specify .roo"),
		contains(p.dir, "/.github/agents/", "/.github/chatmodes/", "/.github/skills/"), p.name == "skill.md":
		return Prompt
	case strings.Contains(p.dir, "/openspec/specs/"):
		return byName(p.name, map[string]Role{"spec.md": Spec}, Guide)
	case strings.Contains(p.dir, "/openspec/changes/archive/"):
		return Old
	case strings.Contains(p.dir, "/openspec/changes/"):
		return byName(p.name, map[string]Role{"tasks.md": Plan}, Proposal)
	case strings.HasSuffix(p.dir, "/openspec/") && p.name == "project.md":
		return Guide
	case strings.HasPrefix(p.dir, "/openspec/"):
		return Note
	case inSpecKit && p.in("checklists"):
		return Template
	case inSpecKit:
		return byName(p.name, map[string]Role{"spec.md": Spec, "tasks.md": Plan, "plan.md": Plan}, Note)
	}
	return ""
}

func byName(name string, roles map[string]Role, otherwise Role) Role {
	if role, known := roles[name]; known {
		return role
	}
	return otherwise
}

// isDecisionRecord reports whether the name is such as adr-7, or the file is in a folder of decisions and is not their template.
func (p docPath) isDecisionRecord() bool {
	if len(p.words) > 1 && p.words[0] == "adr" {
		return true
	}
	numbered := len(p.words) > 1 && isDigit(p.name[0])
	isTemplate := !numbered && p.endsIn("template")
	return isDecision(p.dir) && !isTemplate
}

func (p docPath) roleByWords() Role {
	switch {
	case p.isDecisionRecord():
		return Decisions // which tells its own status, even in an archive
	case p.in("archive archived _archive attic historical legacy-docs obsolete deprecated old versioned_docs"),
		len(p.words) > 1 && p.endsIn("old bak orig deprecated archived"):
		return Old
	case p.in("prompts prompt"), p.endsIn("prompt"):
		return Prompt
	case p.in("templates checklists"), p.endsIn("template checklist"):
		return Template
	case len(p.words) > 0 && text.Among(p.words[0], "contributing hacking styleguide"):
		return Contributing
	case p.in("plans"), p.endsIn("plan tasks spike"), p.namesStage():
		return Plan
	case p.in("proposals drafts explorations ideas"), p.endsIn("proposal draft"):
		return Proposal
	case IsDated(p.name), p.in("research analysis meetings postmortems retrospectives"),
		p.endsIn("research analysis findings worklog handoff postmortem retrospective"):
		return Note
	}
	return Guide
}

// IsDated reports whether a file's name holds a date such as 2026-03-01.
func IsDated(file string) bool {
	p := splitPath(file)
	for i, word := range p.words[:max(len(p.words)-2, 0)] {
		if len(word) == 4 && hasPrefix(word, "19", "20") && span(word+p.words[i+1]+p.words[i+2], "0123456789") >= 8 {
			return true
		}
	}
	return false
}

// role returns the role that the document's path gives it, unless its opening says otherwise.
func (d *Document) role() Role {
	const opening = 6 // blocks
	byPath := RoleOf(d.Path)
	if byPath != Guide || d.Format == Code || d.Format == Manifest {
		return byPath
	}
	for _, b := range d.Blocks[:min(len(d.Blocks), opening)] {
		switch {
		case b.Kind == Field && text.Among(b.Key, "allowed-tools argument-hint tools"):
			return Prompt
		case b.Kind == Heading && strings.HasPrefix(b.Text, "Feature Specification:"):
			return Spec
		case b.Kind == Heading && b.Level == 1 && strings.HasSuffix(b.Text, "Implementation Plan"):
			return Plan
		case b.Kind == Paragraph && addressesModel(b) && !strings.HasPrefix(splitPath(d.Path).name, "readme"):
			return Prompt
		case b.Kind == Paragraph && announcesChange(b):
			return Plan
		case b.Kind == Paragraph:
			return Guide
		}
	}
	return Guide
}

func addressesModel(b Block) bool {
	return hasPrefix(b.Text, "You are a ", "You are an ", "You are the ", "Your task is ")
}

// announcesChange reports whether a paragraph sums up its document as work to do, as in "Overview: Replace the old queue".
func announcesChange(b Block) bool {
	isSummary := len(b.Under) == 2 && text.Among(strings.ToLower(b.Under[1]), "overview summary goal objective")
	return isSummary && hasPrefix(b.Text, "Replace ", "Remove ", "Migrate ", "Refactor ", "Rewrite ")
}

// IsEnglish reports whether the document's prose is in English, or is too short to tell.
func (d *Document) IsEnglish() bool {
	const enough, most = 40, 600 // words
	const shortestSentence = 5   // words
	const commonOneIn = 40       // English has one of the common words at least so often
	words, common := 0, 0
	for _, b := range d.Blocks {
		isProse := b.Kind == Paragraph || b.Kind == Item || b.Kind == Quotation
		if !isProse || words > most {
			continue
		}
		// An API's reference is all labels and names, such as "Defined in: types.ts:39", which are in no language.
		isLabel := len(strings.Fields(b.Text)) < shortestSentence && !strings.ContainsFunc(b.Text, isUnspaced)
		if isLabel {
			continue
		}
		for _, word := range text.LowerWords(b.Text, "") {
			if strings.ContainsFunc(word, isUnspaced) {
				words += len(word) / len("字字")
			} else {
				words++
			}
			if text.Among(word, "the of and to is for with that are be it this you from not") {
				common++
			}
		}
	}
	return words < enough || commonOneIn*common >= words
}
