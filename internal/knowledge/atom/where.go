package atom

import "fmt"

// Where returns the place of a quote, as FILE:LINE.
func (e Evidence) Where() string { return fmt.Sprintf("%s:%d", e.Path, e.Start) }
