package testrun

import (
	"slices"
	"strings"
)

// taskLines parts the output of a workspace's tasks. Their runner puts the task's name before each line, and
// mixes the lines of tasks that run at once. They are held here, so that each task's can be read together.
type taskLines struct {
	announced []string // prefixes that the runner has said it will use
	order     []string
	held      map[string][]string
	count     int
}

// Bounds on what is held.
const (
	maxTaskLines = 2000
	maxTasks     = 200
)

// usualTask matches the names that tasks mostly have. Any other is known once its runner has announced it.
const usualTask = `(?:test|tests|build|lint|check|typecheck|type-check|check-types|tsc|fmt|format|e2e|ci|compile|generate|migrate|verify|coverage)(?:[:-][\w:-]*\w)?`

var (
	taskPrefixes = [...]pattern{
		{prefix: "[", expr: `^\[(?:` + usualTask + `|\d|@[\w.-]+/[\w.-]+)\]:?(?: |$)`},    // mise, concurrently, yarn workspaces
		{needle: ":", expr: `^(?://|[@a-z][\w/-]*):` + usualTask + `:(?: |$)`},            // turbo
		{needle: " ", expr: `^(?:\.|[@a-z][\w-]*(?:/[\w-]+)+) ` + usualTask + `:(?: |$)`}, // pnpm, bun
		{prefix: "@", expr: `^@[\w.-]+/[\w.-]+:(?: |$)`},                                  // lerna, nx
	}
	// Each announcement's group is the prefix, but for its last mark.
	announcements = [...]struct {
		pattern
		mark string
	}{
		{pattern{prefix: "[", needle: "] $ ", expr: `^(\[[\w:./-]+\]) \$ `}, ""},                        // mise
		{pattern{needle: ": cache ", expr: `^(\S+:\S+): cache (?:miss|hit|bypass), `}, ":"},             // turbo
		{pattern{needle: "$ ", expr: `^([@\w./-]+ [\w:-]+)\$ `}, ":"},                                   // pnpm
		{pattern{prefix: "[", needle: "]: Process started", expr: `^(\[\S+\]): Process started$`}, ":"}, // yarn workspaces
		{pattern{needle: "> nx run ", expr: `^(?:\S+: )?> nx run "?([@\w./-]+)"?:`}, ":"},               // nx
	}
)

// cut returns the task that printed a line, or "", and the line as the task printed it.
func (t *taskLines) cut(line string) (task, rest string) {
	for i := range announcements {
		a := &announcements[i]
		if m := a.match(line); m != nil {
			task = m[1] + a.mark
			if !slices.Contains(t.announced, task) && len(t.announced) < maxTasks {
				t.announced = append(t.announced, task)
			}
			return task, boundary
		}
	}
	for _, prefix := range t.announced {
		rest, ok := strings.CutPrefix(line, prefix)
		endsWord := rest == "" || rest[0] == ' '
		if ok && endsWord {
			return prefix, strings.TrimPrefix(rest, " ")
		}
	}
	if !mayNameTask(line) {
		return "", line
	}
	for i := range taskPrefixes {
		if m := taskPrefixes[i].match(line); m != nil {
			return strings.TrimSpace(m[0]), line[len(m[0]):]
		}
	}
	return "", line
}

// mayNameTask spares most lines the patterns.
func mayNameTask(line string) bool {
	if line == "" || isIndented(line) || isUpper(line[0]) {
		return false
	}
	if line[0] == '[' {
		return true
	}
	name, _, found := strings.Cut(line+" ", ": ")
	return found && strings.Count(name, " ") <= 1 && strings.ContainsAny(name, ":/ ") && !strings.Contains(name[1:], ".")
}

// hold keeps a task's line, and reports whether there is room for more.
func (t *taskLines) hold(task, line string) bool {
	if t.held == nil {
		t.held = map[string][]string{}
	}
	if t.held[task] == nil {
		t.order = append(t.order, task)
	}
	t.held[task] = append(t.held[task], line)
	t.count++
	return t.count < maxTaskLines
}

// release passes on the lines that are held, task by task.
func (t *taskLines) release(read func(line string)) {
	for i, task := range t.order {
		if i > 0 {
			read(boundary)
		}
		for _, line := range t.held[task] {
			read(line)
		}
	}
	t.order, t.held, t.count = nil, nil, 0
}
