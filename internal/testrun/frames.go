package testrun

import (
	"path"
	"slices"
	"strings"
)

const maxFiles = 5

var (
	javaFrame   = pattern{expr: `^\s+(?:at )?(?:\S*/)?((?:[\w$]+\.)*)[\w$]+\.[^\s.(]+\((?:(\w+\.\w+)(?::\d+)?|Native Method|Unknown Source)\)`}
	pythonFrame = pattern{needle: `File "`, expr: `File "([^"]+)", line \d+`}
)

// javaFrameOn returns the package, with a final dot, and the file, if known, of
// the JVM frame on line.
func javaFrameOn(line string) (pkg, file string, ok bool) {
	if contains(line, ".java", ".kt", ".scala", ".groovy", "(Native Method)", "(Unknown Source)") {
		if m := javaFrame.match(line); m != nil {
			return m[1], m[2], true
		}
	}
	return "", "", false
}

// isFrame reports whether line is a frame of a Java, JavaScript or Rust stack.
func isFrame(line string) bool {
	if isIndented(line) && hasPrefix(unindent(line), "at ", "❯ ") && contains(line, ":", "(") {
		return true
	}
	_, _, ok := javaFrameOn(line)
	return ok
}

// isLibrary reports whether line is a frame in a runtime, a framework or a dependency.
func isLibrary(line string) bool {
	if pkg, _, ok := javaFrameOn(line); ok {
		return hasPrefix(pkg, "java.", "javax.", "jdk.", "sun.", "com.sun.", "kotlin.", "scala.", "junit.", "org.junit.", "org.opentest4j.",
			"org.hamcrest.", "org.assertj.", "org.testng.", "org.springframework.", "org.gradle.", "worker.org.gradle.",
			"org.apache.maven.", "org.apache.tools.ant.")
	}
	return contains(line, "node:internal/", "(node:", "(<anonymous>)", "Promise.all (index ", `File "<frozen `) ||
		contains(slashed(pathOn(line)), "node_modules/", "site-packages/", "dist-packages/", "/lib/python", "/src/runtime/", "/src/testing/",
			"/usr/local/go/", "/hostedtoolcache/", "/pkg/mod/", "_testmain.go", "/rustc/", "/.cargo/", "/.rustup/", "/usr/include/", "/usr/lib/")
}

// pathOn returns the first source file that line names with a line number, or "".
func pathOn(line string) string {
	if m := pythonFrame.match(line); m != nil && isSource(m[1]) {
		return m[1]
	}
	if pkg, file, ok := javaFrameOn(line); ok && file != "" {
		return strings.ReplaceAll(pkg, ".", "/") + file
	}
	for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return r == ' ' || r == '\t' || r == '(' || r == '\'' || r == '"' }) {
		folder, base := path.Split(slashed(word))
		name, position, _ := strings.Cut(base, ":")
		if hasShape(strings.TrimPrefix(position, "["), "0") && isSource(name) && !strings.Contains(folder, "://") {
			return folder + name
		}
	}
	return ""
}

// fileOn returns the project's source file that line points into, or "".
func fileOn(line string) string {
	// The testing package logs a data race under its own file's bare name.
	if file := pathOn(line); file != "" && file != "testing.go" && !isLibrary(line) {
		return file
	}
	return ""
}

// firstFile returns the first source file that lines point into, or "".
func firstFile(lines []string) string {
	for _, line := range lines {
		if file := fileOn(line); file != "" {
			return file
		}
	}
	return ""
}

func isSource(file string) bool {
	const extensions = " .go .py .pyi .js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte .rs .java .kt .kts .scala .groovy .gradle" +
		" .c .h .cc .cpp .cxx .hh .hpp .m .mm .cs .swift .rb .php .sh .bats .tf "
	return strings.Contains(extensions, " "+path.Ext(file)+" ")
}

// sourceFiles returns the files that lines point into, and module if it is one.
func (s *scan) sourceFiles(lines []string, module string) (files []string) {
	add := func(file string) {
		known := func(f string) bool { return f == file || strings.HasSuffix(f, "/"+file) }
		if len(files) < maxFiles && !slices.ContainsFunc(files, known) {
			files = append(files, file)
		}
	}
	for _, line := range lines {
		if len(files) == maxFiles {
			return files
		}
		if file := fileOn(line); file != "" {
			add(s.locate(s.moduleName(file), module))
		}
	}
	if isSource(module) {
		add(module)
	}
	return files
}

// locate finds in the repository a file that Go names within its package, or
// Java within its source folder. Failing that it returns file.
func (c checkout) locate(file, module string) string {
	var folders []string
	switch path.Ext(file) {
	case ".go":
		folders = []string{module}
	case ".java":
		folders = []string{"src/main/java", "src/test/java"}
	}
	for _, folder := range folders {
		if found, ok := c.existing(path.Join(folder, file)); ok && strings.HasSuffix(found, file) {
			return found
		}
	}
	return file
}
