package session

// InOrder returns the steps in the order in which they happened, with each that arrived late where it belongs.
func (s Session) InOrder() []Step {
	late := map[int][]Step{} // by the step that they follow
	var timely []Step
	after := -1
	for _, step := range s.Steps {
		if step.Follows != nil {
			after = *step.Follows
		} else if !step.Imported {
			after = -1
		}
		if after >= 0 && after < step.Number {
			late[after] = append(late[after], step)
			after = step.Number
		} else {
			timely = append(timely, step)
		}
	}
	ordered := make([]Step, 0, len(s.Steps))
	var place func([]Step)
	place = func(steps []Step) {
		for _, step := range steps {
			ordered = append(ordered, step)
			place(late[step.Number])
		}
	}
	place(late[0])
	place(timely)
	return ordered
}
