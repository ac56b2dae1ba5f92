package record

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"annals/internal/store/item"
	"annals/internal/text"
)

// Rank orders records of one type: by urgency, and then by worth.
func Rank(urgency, worth int) int {
	const maxWorth = 1<<15 - 1
	return urgency*(maxWorth+1) + min(worth, maxWorth)
}

// Urgency puts requirements in the order of their statuses, and drift that
// touches money before other drift. Higher comes first.
func Urgency(it item.Item) int {
	switch it.Type {
	case Requirement:
		statuses := RequirementStatuses()
		return len(statuses) - 1 - max(slices.Index(statuses, it.Status), 0)
	case Drift:
		if slices.ContainsFunc(text.LowerWords(it.Fields["area"], ""), touchesMoney) {
			return 1
		}
	}
	return 0
}

// Worth estimates what it would cost to find a record out again, where an
// ordinary one is worth about 300. Its type sets the base. It rises with how
// much the record explains, with signs of high stakes, and with a stated cost;
// a stated priority or severity scales the whole.
func Worth(it item.Item) int {
	worth := float64(baseWorth(it))
	distinct, stakes := map[string]bool{}, 0
	for _, value := range append([]string{it.Title}, values(it)...) {
		for _, word := range text.LowerWords(value, "") {
			if !distinct[word] && raisesStakes(word) {
				stakes++
			}
			distinct[word] = true
		}
	}
	// Eight words say next to nothing, and beyond about sixty more is not better.
	worth += 60 * min(max(math.Log2(float64(len(distinct))/8), 0), 3)
	// One such word may be a manner of speaking ("never use tabs"), but several are not.
	if stakes > 0 {
		worth += 100 * float64(1+min(stakes, 4))
	}
	worth += 100 * math.Log2(1+hours(it.Fields["cost"]))
	return int(worth * priority(it))
}

func values(it item.Item) []string {
	const enough = 2000 // bytes of a field
	var all []string
	for _, value := range it.Fields {
		if value != item.Unknown {
			all = append(all, value[:min(len(value), enough)])
		}
	}
	return all
}

func baseWorth(it item.Item) int {
	switch {
	case it.Type == Decision: // rejected options appear in no diff
		return 260
	case it.Type == Requirement:
		return 100 + 80*Urgency(it)
	case it.Type == Drift:
		return 160 + 160*Urgency(it)
	case it.Status == StatusAnswered:
		return 140
	}
	return 200
}

func priority(it item.Item) float64 {
	for _, name := range []string{"priority", "severity", "importance", "impact"} {
		first := append(text.LowerWords(it.Fields[name], ""), "")[0]
		switch first {
		case "critical", "blocker", "highest", "urgent", "p0":
			return 5
		case "high", "major", "must", "p1":
			return 2
		case "low", "lowest", "minor", "trivial", "p3", "p4":
			return 0.4
		}
	}
	return 1
}

// hours reads a cost such as "3 hours", "45m" or "2 days", and returns 0 for anything else.
func hours(cost string) float64 {
	unit := strings.TrimLeft(cost, "0123456789.")
	n, _ := strconv.ParseFloat(strings.TrimSuffix(cost, unit), 64)
	unit = strings.ToLower(strings.TrimSpace(unit))
	switch {
	case unit == "m" || strings.HasPrefix(unit, "min"):
		return n / 60
	case strings.HasPrefix(unit, "h"):
		return n
	case strings.HasPrefix(unit, "d"):
		return n * 8
	case strings.HasPrefix(unit, "w"):
		return n * 40
	}
	return 0
}

func touchesMoney(word string) bool {
	switch word {
	case "business", "pricing", "price", "prices", "billing", "revenue", "payment", "payments", "money", "finance", "cost", "costs":
		return true
	}
	return false
}

func raisesStakes(word string) bool {
	switch word {
	case "critical", "never", "irreversible", "outage", "incident", "loss", "corruption", "corrupted", "corrupts",
		"security", "vulnerability", "breach", "leak", "leaked", "compliance", "legal", "money", "charged", "deadlock":
		return true
	}
	return false
}
