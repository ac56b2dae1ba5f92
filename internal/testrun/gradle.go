package testrun

const toolGradle = "gradle"

// gradleReader reads Gradle's console.
type gradleReader struct{ *scan }

var (
	gradleTest   = pattern{needle: "> ", expr: `^(?:Gradle Test .*Executor \d+ > )?([^\s>].*?) > (.+) (PASSED|FAILED|SKIPPED)$`}
	gradleTotals = pattern{needle: "completed, ", expr: `^(\d+) tests? completed, (.*)`}
	gradlePlace  = pattern{needle: " at ", expr: `(?m) at \w+\.\w+:\d+$`}
)

func (r *gradleReader) read(line string) bool {
	if m := gradleTest.match(line); m != nil {
		r.readTest(line, m[1], javaTestName(m[2]), resultOf(m[3]))
	} else if m := gradleTotals.match(line); m != nil {
		r.summarize(toolGradle, countsBefore(m[2]).outOf(number(m[1])))
	} else {
		return r.readVerdict(line)
	}
	return true
}

func (r *gradleReader) readVerdict(line string) bool {
	switch {
	case line == "* What went wrong:":
		r.collect(line, until("* Try:", "BUILD FAILED"), func(lines []string) {
			r.offerReason(buildFinding(toolGradle, "", gist(lines[1:]), lines))
		})
	case hasPrefix(line, "BUILD SUCCESSFUL in "):
		r.saw(toolGradle)
		r.overrule()
	default:
		return false
	}
	return true
}

func (r *gradleReader) readTest(line, class, name string, result Result) {
	if result != Failed {
		r.test(toolGradle, class, name, result)
		return
	}
	r.collect(line, deeperThan(line), func(lines []string) {
		r.fail(testFinding(toolGradle, class, name, gradlePlace.replace(javaMessage(lines[1:]), ""), lines))
	})
}
