package testrun

import (
	"slices"
	"strings"
)

const toolTerraform = "terraform"

// terraformReader reads Terraform's and OpenTofu's errors, in their boxes or, without colour, bare.
// Their first line is a stock title, and the prose below it is wrapped at the terminal's width.
type terraformReader struct {
	*scan
	title string // the last line that was not blank, if it was an error's
}

var (
	terraformPlace  = pattern{needle: " line ", expr: `^  on (\S+\.(?:tf|tfvars|hcl|json)) line \d+(?:, in (.+))?:$`}
	terraformSource = pattern{expr: `^ *\d+: |^ +[├│]`}
)

func (r *terraformReader) read(line string) bool {
	if hasPrefix(line, "│ Error: ") {
		r.collect(line, startingWith("│"), func(lines []string) {
			for i, line := range lines {
				lines[i] = strings.TrimPrefix(strings.TrimPrefix(line, "│"), " ")
			}
			r.failError(lines)
		})
		return true
	}
	title := r.title
	if line != "" {
		r.title = ""
	}
	if hasPrefix(line, "Error: ") {
		r.title = line
	}
	namesResource := hasPrefix(line, "  with ") && strings.HasSuffix(line, ",")
	isPlace := namesResource || terraformPlace.matches(line)
	if title == "" || !isPlace {
		return false
	}
	r.collect(line, bareDiagnostic(), func(lines []string) { r.failError(slices.Concat(r.redactLines([]string{title}), lines)) })
	return true
}

// bareDiagnostic holds an error's place and the paragraph after it.
func bareDiagnostic() func(string) bool {
	inProse, inError := false, until("Error: ", "Warning: ")
	return func(line string) bool {
		ended := inProse && line == ""
		if line != "" && !isIndented(line) {
			inProse = true
		}
		return !ended && inError(line)
	}
}

func (r *terraformReader) failError(lines []string) {
	file, message := "", strings.TrimPrefix(lines[0], "Error: ")
	var prose []string
	for _, line := range lines[1:] {
		switch place := terraformPlace.match(line); {
		case place != nil:
			file, message = place[1], strings.TrimSpace(message+" "+place[2])
		case line == "" && len(prose) > 0 && !strings.HasSuffix(prose[len(prose)-1], ":") && len(Names(unwrap(prose))) > 0:
			prose = append(prose, boundary) // What follows is advice.
		case line != "" && !terraformSource.matches(line) && !hasPrefix(line, "  with "):
			prose = append(prose, line)
		}
	}
	prose = before(prose, startingWith(boundary))
	r.fail(buildFinding(toolTerraform, file, strings.TrimSuffix(message+": "+unwrap(prose), ": "), lines))
}
