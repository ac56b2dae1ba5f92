package blame

import "annals/internal/provenance/mark"

// grip is how a claim tells its line from others that look the same. Only a
// landmark can: a line that, as far as anyone knows, was typed just once.
type grip int

const (
	loose     grip = iota // nothing tells it apart, so it is no claim
	intact                // no landmark comes before it, but all of the hunk and its context is there
	following             // it follows on from a landmark in the context
	leading               // it leads up to a landmark of the writer's
	between               // it has landmarks on both sides, as it had
	trailing              // it follows on from a landmark of the writer's
	itself                // it is a landmark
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

func stock() map[mark.Mark]bool {
	marks := map[mark.Mark]bool{}
	for _, m := range mark.Lines(stockLines) {
		marks[m] = true
	}
	return marks
}

func (r *resolver) isLandmark(line int) bool {
	m := r.file.Marks[line]
	return !m.Slight() && len(r.at[m]) == 1 && !r.common[m]
}

func (r *resolver) gripOn(c claim) grip {
	if r.isLandmark(c.line) {
		return itself
	}
	above, ownAbove := r.landmarkFrom(c, -1)
	if ownAbove {
		return trailing
	}
	switch below, ownBelow := r.landmarkFrom(c, 1); {
	case above && below:
		return between
	case ownBelow:
		return leading
	case above:
		return following
	case r.file.Marks.Agreement(c.line, c.hunk.Lines, c.at).Len() == len(c.hunk.Lines):
		return intact
	}
	return loose
}

// landmarkFrom walks from a claim's line for as long as file and hunk agree, and reports whether it
// comes to a landmark, and whether that is the writer's. An end that file and hunk share counts as one.
func (r *resolver) landmarkFrom(c claim, direction int) (found, own bool) {
	for line, at := c.line+direction, c.at+direction; ; line, at = line+direction, at+direction {
		inFile, inHunk := 0 <= line && line < len(r.file.Marks), 0 <= at && at < len(c.hunk.Lines)
		if !inFile || !inHunk || r.file.Marks[line] != c.hunk.Lines[at] {
			return !inFile && !inHunk, false
		}
		if r.isLandmark(line) {
			return true, c.hunk.Owns(at)
		}
	}
}
