package commitmsg

import (
	"slices"
	"testing"
)

var fixes = []string{
	"Fix rounding of partial refunds",
	"fix(cart)!: keep the coupon",
	"fix(shopping cart): keep the coupon",
	"[BUGFIX] Totals in yen",
	"🐛 Totals in yen",
	"Resolve crash when the cart is empty",
	"SHOP-123. NPE in the invoice printer",
	"SHOP-124 Export does not include the last row",
	"SHOP-125: IllegalStateException on second login",
	"net/pool: don't leak idle connections",
	"Don’t charge twice",
	"Avoid division by zero in averages",
	"Prevent a race between close and send",
	"Handle empty carts",
	"Work around a slow clock",
	"Add missing unlock",
	"Please fix the login page",
	"Fix date formatting",
	"Fix parsing of comments",
	"Fix crash in comments",
	"Fix the test runner's exit code",
	"Fix typo that caused a crash",
	"Fix typo, fix overflow in totals",
	"Fix totals and add tests",
	"Add tests and fix totals",
	"Merge sort loses equal keys, fixed",
	"Take the lock first\n\nTwo writers could deadlock, and the second failed.",
	"Take the lock first\n\nThis fixes the totals.",
	"Totals in yen\n\n- fixed the rounding\n- new labels",
	"Take the lock first\n\nFixes #12",
	"Fix flaky checkout test",
	"Fix test failure on Windows",
	"Fix TestRefund",
	"Fix NPE in the javadoc parser",
	"Fixed width of the totals column",
	"Added a fix for totals in yen",
	"The export does not include the last row",
	"Export fails when the cart is empty",
	"Issue 77: export ignores the last row",
	"Bug 4411 - Totals in yen",
	"Merge pull request #3 from shop/topic Fix totals",
	"SHOP-127 Totals should be rounded git-svn-id: https://svn.example.com/shop/trunk@12 1f0a",
}

var others = []string{
	"",
	"Fix typo",
	"Typo, fixed",
	"Fix broken link",
	"Fix code formatting",
	"Fix lint errors",
	"Fix compiler warnings",
	"Fix mistake in comment",
	"fix(docs): name the right flag",
	"docs: fix the crash example",
	"chore: fix the release script",
	"Add a prefix to fixture names for the debugger",
	"Use fixed-width columns",
	"Add dark mode\n\nFixes #12",
	"feat: add dark mode, fixes #12",
	"Add dark mode, fixes #12",
	"fixup! Fix totals",
	"[pre-commit.ci] auto fixes from pre-commit.com hooks",
	"Merge pull request #3 from shop/fix-crash",
	`Revert "Fix totals"`,
	"SHOP-126. Add a timeout option",
	"Bug 4410 - Add a Welsh locale",
	"Gift cards (#40)\n\n* add the model\n* fix test\n* fix crash",
	"Remove a helper that is not used",
	"Fix typo in a test",
	"Fix broken javadoc",
	"Merge pull request #4 from shop/fix-later\n\nAdd dark mode",
	"Avoid an unnecessary copy",
	"Improve error messages",
	"Add a regression test for the crash",
	"Rename `fix` to `apply`",
}

func TestIsFix(t *testing.T) {
	for want, messages := range map[bool][]string{true: fixes, false: others} {
		for _, message := range messages {
			if IsFix(message) != want {
				t.Errorf("IsFix(%q) = %v, at weight %d", message, !want, weigh(message))
			}
		}
	}
}

func TestIsProduct(t *testing.T) {
	for file, want := range map[string]bool{"cart.go": true, "docs/cart.md": false, "CHANGES.txt": false, "cart_test.go": false, ".github/workflows/ci.yml": false} {
		if got := IsProduct(file); got != want {
			t.Errorf("IsProduct(%q) = %v", file, got)
		}
	}
}

// BenchmarkIsFix reads one message an operation.
func BenchmarkIsFix(b *testing.B) {
	messages := slices.Concat(fixes, others)
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		IsFix(messages[i%len(messages)])
	}
}
