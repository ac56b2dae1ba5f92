package record

import "annals/internal/store/item"

// TellsNothing reports whether it is a failure of which neither the cause nor the fix is known.
func TellsNothing(it item.Item) bool {
	return it.Type == Failure && it.Fields["root_cause"] == item.Unknown && it.Fields["fix"] == item.Unknown
}
