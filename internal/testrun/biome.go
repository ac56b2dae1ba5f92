package testrun

const toolBiome = "biome"

// biomeReader reads Biome, which heads each finding with its file, its rule and a bar.
type biomeReader struct{ *scan }

var (
	biomeHeading = pattern{needle: " ━", expr: `^(?:(\S+?\.\w+)(?::\d+:\d+)? )?([a-z][\w/]*) +(?:[A-Z]+ +)*━+$`}
	biomeError   = pattern{expr: `^  [×✖] (.+)`}
	biomeTotals  = pattern{prefix: "Checked ", expr: `^Checked \d+ files? in `}
)

func (r *biomeReader) read(line string) bool {
	if biomeTotals.matches(line) {
		r.saw(toolBiome)
		return true
	}
	m := biomeHeading.match(line)
	if m == nil {
		return false
	}
	file, rule := m[1], m[2]
	r.collect(line, biomeFinding(line), func(lines []string) {
		switch problem := biomeError.first(lines); {
		case problem == nil: // a warning
		case file != "":
			r.fail(lintFinding(toolBiome, file, rule, rule+": "+problem[1], lines))
		case !hasPrefix(problem[1], "Some errors were emitted"):
			r.unclaimed.add(lines[1:]...)
		}
	})
	return true
}

// biomeFinding holds the lines under a heading. They end with two blank ones.
func biomeFinding(heading string) func(string) bool {
	isNested, wasBlank := deeperThan(heading), false
	return func(line string) bool {
		ended := wasBlank && line == ""
		wasBlank = line == ""
		return !ended && isNested(line)
	}
}
