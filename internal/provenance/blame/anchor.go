package blame

import "annals/internal/provenance/mark"

// anchoring is how firmly a claim's line is tied to its place, weakest first. Only a landmark
// tells a line from others that look the same. A landmark is a line that, as far as anyone knows, was typed just once.
type anchoring int

const (
	unanchored       anchoring = iota // nothing tells it apart, so it is no claim
	inWholeHunk                       // no landmark comes before it, but all of the hunk and its context is there
	afterContext                      // it follows on from a landmark in the context
	beforeOwn                         // it leads up to a landmark of the writer's
	betweenLandmarks                  // it has landmarks on both sides, as it had
	afterOwn                          // it follows on from a landmark of the writer's
	onLandmark                        // it is a landmark, or part of a wrapped call that has one
)

// stockLines are typed by everyone, so they are no landmarks even in a file that has each just once.
const stockLines = `return
return nil
return null
return None
return true
return false
return True
return False
return 0
return err
return nil, err
return result
if err != nil {
else
else:
else {
} else {
try:
try {
} catch (e) {
} catch (error) {
} finally {
finally:
except Exception:
except Exception as e:
default:
break
continue
pass
raise
end
fi
done
Ok(())
import (
#endif
</div>`

func stockMarks() map[mark.Mark]bool {
	marks := map[mark.Mark]bool{}
	for _, m := range mark.Lines(stockLines) {
		marks[m] = true
	}
	return marks
}

func (r *resolver) isLandmark(line int) bool {
	m := r.file.Marks[line]
	return !m.Trivial() && len(r.at[m]) == 1 && !r.common[m]
}

func (r *resolver) anchoringOf(c claim) anchoring {
	if r.wroteCall(c) {
		return onLandmark
	}
	if r.isLandmark(c.line) {
		if r.mayBeRetyped(c) {
			return unanchored
		}
		return onLandmark
	}
	above, below := r.landmarkFrom(c, -1), r.landmarkFrom(c, 1)
	switch {
	case above.cut || below.cut || r.callChanged(c):
		return unanchored
	case above.own && (above.together || below.found):
		return afterOwn
	case above.found && below.found:
		return betweenLandmarks
	case r.hasTwin(c):
		return unanchored
	case below.own && below.together:
		return beforeOwn
	case above.found && !above.own:
		return afterContext
	case r.file.Marks.Agreement(c.line, c.hunk.Lines, c.at).Len() == len(c.hunk.Lines):
		return inWholeHunk
	}
	return unanchored
}

// landmark is what lies on one side of a claim's line.
type landmark struct {
	found bool
	own   bool // it is the writer's, and not context
	// together says that git has it from the same commit as the line. If not, the line may have been there before.
	together bool
	// cut says that a step took out the writer's line, or one on the way to it, so that this may be a twin.
	cut bool
}

// landmarkFrom walks from a claim's line for as long as file and hunk agree, to
// the first landmark. An end that file and hunk share counts as one.
func (r *resolver) landmarkFrom(c claim, direction int) landmark {
	for line, at := c.line+direction, c.at+direction; ; line, at = line+direction, at+direction {
		inFile, inHunk := 0 <= line && line < len(r.file.Marks), 0 <= at && at < len(c.hunk.Lines)
		if !inFile || !inHunk || r.file.Marks[line] != c.hunk.Lines[at] {
			return landmark{found: !inFile && !inHunk}
		}
		if r.isLandmark(line) {
			own, together := c.hunk.Owns(at), r.places[line].commit == r.places[c.line].commit
			return landmark{found: true, own: own, together: together, cut: own && r.wasCut(line, c.line, -direction)}
		}
	}
}
