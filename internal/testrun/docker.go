package testrun

import "strings"

// dockerReader reads docker build. When a step's command fails, what the command printed is the
// failure, and other readers find it. All that BuildKit adds is the same whatever went wrong.
type dockerReader struct{ *scan }

var (
	dockerStep   = pattern{prefix: "#", expr: `^#\d+ (?:\[|DONE|CACHED|CANCELED|ERROR|sha256:|transferring|resolve |extracting|building with|exporting|\.\.\.$)`}
	dockerReplay = pattern{prefix: " > [", expr: `^ > \[.*\] .*:$`}
	dockerClock  = pattern{needle: ".", expr: `^\d+\.\d+(?: |$)`}
	dockerSource = pattern{needle: "ockerfile", expr: `^\S*[Dd]ockerfile\S*:\d+$`}
	dockerSolve  = pattern{needle: "failed to solve", expr: `^(?:ERROR: )?(?:failed to build: |target \S+ )?failed to solve(?: with frontend \S+)?: (.+)`}
	dockerRef    = pattern{needle: "of ref ", expr: ` of ref \S+::\w+`}
)

func (r *dockerReader) read(line string) bool {
	switch {
	case dockerStep.matches(line), hasPrefix(line, " => ", "[+] Building ", "View build details: "):
		r.unclaimed.add(boundary)
	case dockerReplay.matches(line):
		r.unclaimed.add(boundary)
		r.replaying = true
	case r.replaying && line == "------":
		r.replaying = false
	case dockerSource.matches(line):
		r.skip(func(next string) bool { return hasPrefix(next, "-----") || quotedSource.matches(next) })
	case dockerSolve.matches(line):
		reason := dockerSolve.match(line)[1]
		if strings.Contains(reason, "did not complete successfully") || strings.Contains(reason, "executor failed running") {
			r.offerLines("docker", nil)
		} else {
			r.offerLines("docker", []string{"failed to solve: " + dockerRef.replace(reason, "")})
		}
	default:
		return false
	}
	return true
}
