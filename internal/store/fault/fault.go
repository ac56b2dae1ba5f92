// Package fault marks the steps of a write so that tests can fail or kill the
// process at each one. Outside tests a step costs one nil check.
package fault

// Inject is set by tests only. It is called before each step, and its error fails the step.
var Inject func(step string) error

// Step runs do, unless a test fails the named step first.
func Step(name string, do func() error) error {
	if Inject != nil {
		if err := Inject(name); err != nil {
			return err
		}
	}
	return do()
}
